"""One account of the face: from measures over time to rest, attempts, blinks and flags."""
