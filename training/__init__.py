"""Trains the shipped recogniser. See docs/recogniser.md."""
