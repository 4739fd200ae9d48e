"""Optional steps that fit a model to a corpus, and then change the corpus by it."""
