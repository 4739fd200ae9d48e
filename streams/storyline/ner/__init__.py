"""Named-entity recognition: finds the people and organisations that a text names."""
