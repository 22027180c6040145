"""What practice keeps on disk."""
