"""The commands of the bed."""
