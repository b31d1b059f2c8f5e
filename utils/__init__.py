"""Plumbing that knows nothing about research."""
