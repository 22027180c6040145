"""The commands, one to a module. Each imports what it needs when run, to start quickly."""
