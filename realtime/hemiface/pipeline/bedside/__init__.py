"""A bed that runs all night: its mode, what it keeps on disk, and its supervisor."""
