"""Answers a request from a snapshot."""
