"""The window in which a recorded session is played, annotated and corrected."""
