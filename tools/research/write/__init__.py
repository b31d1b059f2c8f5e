"""From the bank to an outline and checked sections, by a model."""
