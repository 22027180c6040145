"""What the clinic keeps on disk."""
