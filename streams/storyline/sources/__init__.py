"""Reads files and streams."""
