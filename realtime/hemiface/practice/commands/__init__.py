"""The commands of practice."""
