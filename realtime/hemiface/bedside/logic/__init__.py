"""What the bed decides, with no screen, socket or clock."""
