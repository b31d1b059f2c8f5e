"""Tools for developers. Nothing here ships with Footnote."""
