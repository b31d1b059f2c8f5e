"""The scholarly services: search, identifiers, full text, citations and retractions."""
