"""How Footnote speaks HTTP to outside services."""

USER_AGENT = "Footnote/0.1 (research assistant run by its user)"
