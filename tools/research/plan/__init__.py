"""From a question to a Brief, and the user's say in it."""
