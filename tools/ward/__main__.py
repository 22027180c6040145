"""Try beds and wards against their targets: python -m tools.ward [PART...]

Linux only. Run `faults`, `frames` and `capacity` on a quiet machine.
"""

from tools.parts import run_parts

# name: its title and its function
PARTS = {
    "faults": ("Fifty faults", "faults:run"),
    "frames": ("Soak: the whole pipeline", "soak:frames"),
    "points": ("Soak: a replayed night", "soak:points"),
    "network": ("Across network namespaces", "network:run"),
    "privacy": ("Default settings", "privacy:run"),
    "capacity": ("A ward", "capacity:run"),
}

if __name__ == "__main__":
    run_parts("tools.ward", __doc__, PARTS)
