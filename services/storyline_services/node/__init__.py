"""A running node: starts a process for each role, supervises it, and reports its status."""
