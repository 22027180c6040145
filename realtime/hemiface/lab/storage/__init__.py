"""What the laboratory keeps on disk."""
