"""The loops of the extract, count, build and fetch roles, and the publisher of input."""
