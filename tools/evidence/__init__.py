"""Rank passages, and check a sentence against them."""
