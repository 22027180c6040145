"""Patients made from real footage: real skin, timing and speech, with a palsy of known size.

They are for measuring and for setting limits. They never train a shipped network, and are never
committed or shown.
"""
