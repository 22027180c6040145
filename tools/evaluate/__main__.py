"""What the scorecard cannot show, mostly on simulated faces: python -m tools.evaluate [PART...]

Simulated parts use the head families that nothing was tuned on. Traces are cached, so a second
run takes a fraction of the first. HEMIFACE_SHARE=0.25 runs a quarter of the cases.
"""

from tools.parts import run_parts

# name: its title and its function
PARTS = {
    "real": ("Conclusions on real clips, photos and traces", "real:run"),
    "tracking": ("Excursions and closure, simulated", "tracking:run"),
    "errors": ("Stated errors and lid gaps, simulated", "errors:run"),
    "covers": ("Covers, simulated", "covers:run"),
    "pose": ("Head pose, simulated", "pose:run"),
    "flags": ("Flags, simulated", "flags:run"),
    "onsets": ("Onsets and the events' delays", "onsets:run"),
    "grading": ("Grades", "grading:run"),
    "poor": ("Grades, flags and scale on a poor webcam, simulated", "poor:run"),
    "routes": ("One patient by five routes, simulated", "routes:run"),
    "stories": ("Winks, smirks and the palsies that resemble them, simulated", "stories:run"),
    "sitting": ("Mirrored photos within a series", "sitting:run"),
    "change": ("Change between visits, simulated", "change:run"),
    "smiles": ("Two photos of a smile, simulated", "smiles:run"),
    "selfies": ("The cost of a course of selfies", "selfies:run"),
    "exercise": ("Exercise repetitions, simulated", "exercise:run"),
    "bedside": ("Bedside advisories, simulated", "bedside:run"),
}

if __name__ == "__main__":
    run_parts("tools.evaluate", __doc__, PARTS)
