"""The commands that belong to no one use."""
