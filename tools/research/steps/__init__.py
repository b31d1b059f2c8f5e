"""The steps that run.py names. Each calls a stage or its fallback, and logs the result."""
