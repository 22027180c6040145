"""Watching a patient in bed."""
