"""What is kept: sessions and their recorder, patients, and packs."""

OFFERS = {
    "kept_lens": "hemiface.store.preferences:kept_lens",
    "keep_lens": "hemiface.store.preferences:keep_lens",
    "camera_mirrors": "hemiface.store.preferences:camera_mirrors",
}
