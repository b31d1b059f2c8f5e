"""The benchmark: Footnote and a plain baseline on a closed web. See README.md."""
