"""What is kept: sessions and their recorder, patients, and packs."""
