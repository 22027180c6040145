"""ZeroMQ: the private bus to viewers, and the plain feed for other programs."""
