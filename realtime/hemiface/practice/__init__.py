"""A patient's exercises, with biofeedback."""

OFFERS = {"exported": "hemiface.practice.storage.practice:exported"}
