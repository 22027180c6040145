"""The processes around the analysis core, live and over files."""
