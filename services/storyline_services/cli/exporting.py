"""`storyline export`."""

COMMANDS = ()
