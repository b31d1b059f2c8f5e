"""From checked sections to a report: numbering, confidence and limitations."""
