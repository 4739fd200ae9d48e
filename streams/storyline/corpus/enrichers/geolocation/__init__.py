"""Gives inferred places to the posts of authors who don't geotag."""
