"""An evidence table: its rows' sources, each cell by itself, and the finished table."""
