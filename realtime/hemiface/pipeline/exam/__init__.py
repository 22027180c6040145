"""Examinations from a camera, a video, photos or a session."""
