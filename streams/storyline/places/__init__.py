"""Geocoding of posts' places to grid cells, and inference of authors' cities."""
