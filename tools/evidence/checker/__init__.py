"""Check a sentence against passages, clause by clause. check.py is the way in."""
