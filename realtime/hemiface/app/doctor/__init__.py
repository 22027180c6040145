"""Checking that this computer can run Hemiface."""
