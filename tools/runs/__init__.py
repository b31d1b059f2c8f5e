"""Runs as saved things: start, resume, follow up and list them."""
