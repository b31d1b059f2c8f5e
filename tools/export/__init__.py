"""A saved run in other formats: one module for each, all from the log."""
