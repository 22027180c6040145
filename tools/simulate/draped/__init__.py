"""Heads with real skin: a sitter's photo draped on the ICT face model. See ../README.md."""
