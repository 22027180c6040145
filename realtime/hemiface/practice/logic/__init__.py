"""What practice decides, with no screen, socket or clock."""
