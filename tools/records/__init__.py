"""The types that all layers share, and the log's format."""
