"""Footnote for browsers and programs: the web page, its API, and MCP."""
