"""Measure Hemiface's accuracy against its targets: python -m tools.evaluate [PART...]

Simulated parts use the head families that nothing was tuned on. Traces are cached, so a second
run takes a fraction of the first.
"""

from tools.parts import run_parts

# name: its title and its function
PARTS = {
    "photos": ("Points on real photos", "photos:run"),
    "real": ("Flags and sides on real clips and traces", "real:run"),
    "tracking": ("Excursions and closure, simulated", "tracking:run"),
    "pose": ("Head pose, simulated", "pose:run"),
    "flags": ("Flags, simulated", "flags:run"),
    "grading": ("Grades", "grading:run"),
    "change": ("Change between visits, simulated", "change:run"),
    "exercise": ("Exercise repetitions, simulated", "exercise:run"),
    "bedside": ("Bedside advisories, simulated", "bedside:run"),
}

if __name__ == "__main__":
    run_parts("tools.evaluate", __doc__, PARTS)
