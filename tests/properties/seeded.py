"""The same examples on every run. FOOTNOTE_EXAMPLES=3000 searches further."""

import os

from hypothesis import HealthCheck, settings


def seeded(examples):
    return settings(
        max_examples=int(os.environ.get("FOOTNOTE_EXAMPLES", examples)),
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
