"""The monitor, as a window and in a terminal."""
