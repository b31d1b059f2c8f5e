"""Check a draft from anywhere against the sources that it cites."""
