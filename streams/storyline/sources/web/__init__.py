"""Fetches the pages that posts link to, and extracts their text."""
