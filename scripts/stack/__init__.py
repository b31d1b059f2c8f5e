"""The real services that Footnote talks to, on loopback: Ollama, searx and a closed web."""
