"""A live run: capture, the processes, the modes that join them, and sound."""
