"""`storyline topics`."""

COMMANDS = ()
