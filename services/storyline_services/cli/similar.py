"""`storyline similar`."""

COMMANDS = ()
