"""A rater's review of a session, and a camera's delay."""
