"""Many patients' visits as one table, and its validation."""
