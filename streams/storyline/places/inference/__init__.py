"""Infers the cities of accounts that don't geotag, from their ties, words and profiles."""
