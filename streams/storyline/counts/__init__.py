"""Turns batches into segments: drops duplicates, picks versions, expires posts and counts features."""
