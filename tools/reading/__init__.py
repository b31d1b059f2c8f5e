"""From an address to a document to passages."""
