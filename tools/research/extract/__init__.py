"""The one fallback: what each stage does without a model, by quoting."""
