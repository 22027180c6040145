"""The clinic's window."""
