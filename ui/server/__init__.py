"""Footnote for browsers and programs: the web page and its API."""
