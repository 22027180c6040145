"""Examinations, and a patient's record of them."""

OFFERS = {
    "conclude_for": "hemiface.clinic.storage.live_grade:conclude_for",
    "exported": "hemiface.clinic.storage.exported:exported",
    "reveal": "hemiface.clinic.storage.scores:reveal",
}
