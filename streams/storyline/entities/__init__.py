"""Finds names in text, and decides which of them are one entity."""
