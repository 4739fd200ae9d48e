"""Splits an entity whose name has several bearers into one entity for each."""
