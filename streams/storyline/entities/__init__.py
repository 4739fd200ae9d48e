"""Entity resolution: decides which names and accounts stand for one person or organisation."""
