"""The screen of a patient's own computer. It shows no grade, and nothing that deletes."""
