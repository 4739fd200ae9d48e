"""Turns segments into the table of posts with their entities, and into the matrix W."""
