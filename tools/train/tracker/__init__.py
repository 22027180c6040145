"""Training the network that refines lids, brows and the corners of the mouth."""
