"""Chimes, a soft continuous tone, an alarm and a voice, all in one channel."""
