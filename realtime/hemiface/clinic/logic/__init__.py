"""What the clinic decides, with no screen, socket or clock."""
