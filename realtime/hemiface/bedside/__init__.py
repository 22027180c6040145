"""Watching a bed: step functions of measures and time, whose whole state is plain structs."""
