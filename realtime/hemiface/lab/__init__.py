"""Recorded sessions for research: analysis, review, export and LSL."""
