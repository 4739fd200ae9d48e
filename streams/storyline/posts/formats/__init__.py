"""One module for each JSON format. `registry` says which one reads a record."""
