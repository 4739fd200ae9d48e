"""Searches of the similarity graph for a chain between two entities."""
