"""`storyline locate`."""

COMMANDS = ()
