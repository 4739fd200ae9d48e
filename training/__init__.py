"""Trains the shipped recogniser. See docs/internals/recogniser.md."""
