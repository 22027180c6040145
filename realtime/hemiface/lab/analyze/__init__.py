"""Analysing files into tables, on every core."""
