"""From measures over time to movements, blinks and flags."""
