"""The research loop. run.py has the whole of it, and each stage has a folder."""
