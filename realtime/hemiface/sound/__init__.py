"""Generated sound: chimes, a soft continuous tone and an alarm, all in one channel."""
