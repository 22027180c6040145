"""An examination: its protocol, its conduct, its record and the change between two."""
