"""The options that commands share."""

import os
from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated, Literal

import typer

from hemiface.errors import HemifaceError
from hemiface.face.analysis.result import Settings
from hemiface.language import NAMES, VARIABLE, choose_language, language_of
from hemiface.live.capture.devices import device_of
from hemiface.live.lsl.settings import load_lsl
from hemiface.screens.cli.output import warn
from hemiface.store.at_home import language_for
from hemiface.store.preferences import camera_mirrors
from hemiface.vocabulary import SIDES


def _choose(context: typer.Context, code: str | None) -> str | None:
    """Click handles an option that was not given after those that were, so --patient is known by
    now."""
    if code is not None:
        if (language := language_of(code)) is None:
            raise typer.BadParameter(f"give one of {', '.join(NAMES)}.")
        choose_language(language)
        return language
    if (patient := context.params.get("patient")) and not os.environ.get(VARIABLE):
        try:
            choose_language(language_for(patient))
        except HemifaceError as error:
            # An unreadable setting must not keep a bed from being watched.
            warn(f"{error} English is used for now.")
    return None


Language = Annotated[
    str | None,
    typer.Option(
        "--language",
        metavar="CODE",
        callback=_choose,
        help="What the patient reads and hears: en, es, fr or de. By default, their own language.",
    ),
]


class SideChoice(StrEnum):
    left = "left"
    right = "right"


def _positive(seconds: float | None) -> float | None:
    if seconds is not None and not seconds > 0:
        raise typer.BadParameter("give a number of seconds above zero.")
    return seconds


def _plausible(distance_mm: float | None) -> float | None:
    # From a newborn's to beyond any adult's: centimetres and inches fall outside.
    if distance_mm is not None and not 30 <= distance_mm <= 90:
        raise typer.BadParameter("give millimetres between 30 and 90.")
    return distance_mm


def _checked(source: str) -> str:
    if (camera := device_of(source)) and camera_mirrors(source) is None:
        warn(
            f"{camera.name} has not been checked, and a camera that mirrors swaps left and right: "
            "run `hemiface` to check it once."
        )
    return source


def _announced(lsl: bool) -> bool:
    if lsl:
        file = load_lsl().widened_by
        where = f"to the network, as {file} says" if file else "only on this machine"
        warn(
            f"The LSL streams are announced {where}. Their ports listen on every interface, so "
            "anyone who can reach this machine can read the measures."
        )
        warn("They are not made to drive a device that acts on a patient.")
    return lsl


SOURCE_VARIABLE = "HEMIFACE_SOURCE"  # other users can read a command line, passwords and all
Source = Annotated[
    str,
    typer.Argument(
        help="A camera's number, a video file, or a stream's URL.",
        envvar=SOURCE_VARIABLE,
        metavar="SOURCE",
        callback=_checked,
    ),
]
Affected = Annotated[
    SideChoice | None,
    typer.Option(
        "--affected", case_sensitive=False, help="The patient's weak side. Inferred if not given."
    ),
]
Mirrored = Annotated[bool, typer.Option("--mirrored", help="The pictures are mirror images.")]
Face = Annotated[
    int | None,
    typer.Option(
        "--face",
        metavar="N",
        min=1,
        help="Which of several faces is the patient's, counted from 1 at the picture's left.",
    ),
]
EyeDistance = Annotated[
    float | None,
    typer.Option(
        "--eye-distance",
        metavar="MM",
        callback=_plausible,
        help="The measured distance between the pupils. Without it, the iris gives the scale.",
    ),
]
Headless = Annotated[bool, typer.Option("--headless", help="Open no window.")]
Duration = Annotated[
    float | None,
    typer.Option("--duration", metavar="SECONDS", callback=_positive, help="Stop after this long."),
]
Publish = Annotated[
    str | None,
    typer.Option(
        "--publish",
        metavar="ENDPOINT",
        help="Send numbers as JSON to an ipc:// or loopback endpoint.",
    ),
]
Lsl = Annotated[
    bool, typer.Option("--lsl", callback=_announced, help="Publish over Lab Streaming Layer.")
]
Json = Annotated[bool, typer.Option("--json", help="Print only JSON on standard output.")]
Cpu = Annotated[bool, typer.Option("--cpu", help="Do not use the GPU.")]
Loop = Annotated[bool, typer.Option("--loop", help="Play a video again and again.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace earlier results.")]


def settings(
    affected: SideChoice | None, eye_distance_mm: float | None, face: int | None = None
) -> Settings:
    return Settings(next((side for side in SIDES if side == affected), None), eye_distance_mm, face)


@dataclass(frozen=True)
class Seeing:
    """The options of every command that measures a face."""

    affected: Affected = None
    mirrored: Mirrored = False
    face: Face = None
    eye_distance: EyeDistance = None
    cpu: Cpu = False

    @property
    def settings(self) -> Settings:
        return settings(self.affected, self.eye_distance, self.face)

    @property
    def device(self) -> Literal["cpu", "auto"]:
        return "cpu" if self.cpu else "auto"
