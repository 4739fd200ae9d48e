"""Topic models, word vectors and query expansion over the words of posts."""
