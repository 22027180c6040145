"""The regions, the movements and the limits of every judgement, each with its source."""
