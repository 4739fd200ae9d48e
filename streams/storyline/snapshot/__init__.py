"""What build hands to serve: the corpus and graph with their indexes, and views of parts of them."""
