"""Runs as saved things: start, resume, follow up, list and forget them."""
