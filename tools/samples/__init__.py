"""Made-up visits and practice, for tests and pictures."""
