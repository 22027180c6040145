"""What is kept: sessions and their recorder, patients, and packs."""

OFFERS = {"camera_mirrors": "hemiface.store.preferences:camera_mirrors"}
