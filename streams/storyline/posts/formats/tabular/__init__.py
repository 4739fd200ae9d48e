"""Reads a table's rows, and flat JSON objects, by the names of their columns."""
