"""Make the patients now, rather than when they are first needed: python -m tools.patients [SET...]

Each video's path is printed. Its truth lies beside it, as JSON.
"""

import argparse

from tools.patients import nights, sittings

SETS = {
    "examinations": sittings.examinations,
    "practices": sittings.practices,
    "synkineses": sittings.synkineses,
    "droops": nights.droops,
    "turned_droops": nights.turned_droops,
    "still_corners": nights.still_corners,
    "recoveries": nights.recoveries,
    "stares": nights.stares,
    "restless": nights.restless,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", metavar="SET", help=", ".join(SETS))
    names = parser.parse_args().sets or list(SETS)
    if unknown := set(names) - set(SETS):
        parser.error(f"there is no set called {unknown.pop()}")
    for name in names:
        for film in SETS[name]():
            print(film.video(), flush=True)


if __name__ == "__main__":
    main()
