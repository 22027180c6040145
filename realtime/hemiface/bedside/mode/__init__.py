"""A bed while it runs: its watch in the analysis, and the supervisor around it."""
