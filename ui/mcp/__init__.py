"""Footnote's tools for other programs, over the Model Context Protocol."""
