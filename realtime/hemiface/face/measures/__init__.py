"""From named points to indices and millimetres."""
