"""The extract, count and build loops."""
