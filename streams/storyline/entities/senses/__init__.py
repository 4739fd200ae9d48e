"""Tells namesakes apart by the words around them: contexts ─▶ palette ─▶ parting ─▶ rule."""
