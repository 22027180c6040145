"""All that is said of an examination, and of a change."""
