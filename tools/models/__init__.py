"""The chat model's client and the small models."""
