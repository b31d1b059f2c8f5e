"""From a Brief to a bank of evidence: search, read, review, and when to stop."""
