"""The steps that run.py names. Each calls a stage or its fallback, and saves the result in the log."""
