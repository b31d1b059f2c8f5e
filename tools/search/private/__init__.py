"""Private details: finding them in what the user typed, and keeping them out of queries."""
