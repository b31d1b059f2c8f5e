"""The research loop: plan, collect, evaluate, synthesize."""
