"""What the bed keeps on disk."""
