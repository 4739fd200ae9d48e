"""Every question but a story request, as one function each, and the engine that answers them all."""
