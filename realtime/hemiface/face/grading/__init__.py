"""From movements to a House-Brackmann estimate."""
