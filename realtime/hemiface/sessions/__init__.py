"""Recorded sessions: writing, reading, rating, analysing again and exporting."""
