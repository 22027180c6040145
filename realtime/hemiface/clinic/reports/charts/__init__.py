"""Every chart that is not live. Each module draws on a matplotlib figure, for screen or paper."""
