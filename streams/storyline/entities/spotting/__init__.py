"""Finds the known names of a corpus in all its posts, and screens out those that are no one's."""
