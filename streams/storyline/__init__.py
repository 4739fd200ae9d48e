"""Posts in, snapshot out."""
