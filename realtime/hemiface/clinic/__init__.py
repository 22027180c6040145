"""Examinations, and a patient's record of them."""
