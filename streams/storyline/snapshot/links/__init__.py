"""Decides from all their posts whether two entities are linked, and how rare so strong a link is."""
