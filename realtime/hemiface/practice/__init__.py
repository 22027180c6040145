"""A patient's exercises, with biofeedback."""
