"""What Footnote keeps: documents in SQLite, vectors in ChromaDB."""
