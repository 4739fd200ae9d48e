"""Answers a story request from a snapshot."""
