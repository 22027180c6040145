"""`hemiface doctor`."""

from hemiface import __version__
from hemiface.app.doctor.checkup import TITLES, checks
from hemiface.screens.cli import options
from hemiface.screens.cli.output import print_json, say


def doctor(as_json: options.Json = False) -> None:
    """Check the cameras, OpenGL, sound, CUDA and speed, and say what to do about each."""
    if as_json:
        found = list(checks())
        well = all(check.status != "problem" for check in found)
        print_json({"version": 1, "hemiface": __version__, "ok": well, "checks": found})
        return
    for check in checks():
        say(f"{TITLES[check.name]:8}{check.status:9}{check.found}")
        if check.fix:
            say(f"{'':17}{check.fix}")
