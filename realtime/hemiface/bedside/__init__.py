"""Watching a patient in bed."""

OFFERS = {"bed_mode": "hemiface.bedside.mode.watch:BedMode"}
