"""Tells namesakes apart by the words around them: contexts ─▶ embeddings ─▶ clustering ─▶ classifier."""
