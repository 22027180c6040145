"""Retraining: the patient's screen, and the therapist's form and trend."""
