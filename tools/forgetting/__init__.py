"""Find what a run, a source or a conversation has left in the home folder, and erase it."""
