"""Where posts were written: names and points in, grid cells out."""
