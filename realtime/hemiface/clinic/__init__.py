"""Examinations, and a patient's record of them."""

OFFERS = {
    "conclude_for": "hemiface.clinic.storage.live_grade:conclude_for",
    "exported": "hemiface.clinic.storage.exported:exported",
    "filmed_at": "hemiface.clinic.intake.dates:filmed_at",
    "reveal": "hemiface.clinic.storage.scores:reveal",
    "weakening": "hemiface.clinic.storage.treatments:weakening",
}
