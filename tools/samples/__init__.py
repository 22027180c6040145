"""Made-up visits, practice and sitters, for tests and pictures."""
