"""The start screen, and each patient's page."""
