"""The read-only questions as Model Context Protocol tools, so that an assistant can ask them."""
