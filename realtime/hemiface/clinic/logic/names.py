"""Which pose a photo's name stands for."""

import re
import unicodedata
from collections.abc import Sequence

from hemiface.face.grading.mosaic import POSES
from hemiface.face.tables.movements import SMILES
from hemiface.vocabulary import MOVEMENTS, Movement

# Beside its own name. The words of a name may come in either order.
_ALSO: dict[Movement, tuple[str, ...]] = {
    "rest": ("neutral", "repose", "resting", "relaxed"),
    "brow_raise": ("brow", "brows", "eyebrow", "eyebrows", "forehead", "raised brows"),
    "smile_closed": ("small smile", "normal smile", "gentle smile", "smile mouth closed"),
    "smile_open": ("big smile", "full smile", "wide smile", "smile teeth", "smile mouth open"),
    "pucker": ("kiss", "puckered", "pursed", "whistle"),
    "eyes_gentle": ("eye gentle", "eyes gently", "gentle closure", "eyes closed gently"),
    "eyes_tight": ("eye tight", "tight closure", "forced closure", "eyes closed tight"),
    "snarl": ("wrinkle nose", "wrinkled nose"),
    "lower_lip": ("lip down", "lower teeth"),
    "sentence": ("speech",),
}
_SPELLINGS = {
    "".join(ordered): movement
    for movement in MOVEMENTS
    for words in (movement.split("_"), *map(str.split, _ALSO.get(movement, ())))
    for ordered in (words, words[::-1])
}
_MOST_WORDS = 3
_ANY_SMILE = {"smile", "smiling"}
# A day or a month in a name is no pose's number.
_DATE = re.compile(r"(?<!\d)(?:\d{4}[-_. ]\d\d?[-_. ]\d\d?|\d\d?[-_.]\d\d?[-_.]\d{4})(?!\d)")


def poses_named(stems: Sequence[str]) -> list[Movement | None]:
    """For each file name of one folder, less its extension: a pose's name, or else its number."""
    names, named = [_words(stem) for stem in stems], poses_spelt(stems)
    numbered = _by_number([words for words, pose in zip(names, named, strict=True) if not pose])
    if any(named):
        # Among named photos, "scan 2" is not the second pose. A bare "2" is.
        rest = iter(numbered)
        return [
            pose or (number if (number := next(rest)) and len(words) == 1 else None)
            for words, pose in zip(names, named, strict=True)
        ]
    return numbered


def poses_spelt(stems: Sequence[str]) -> list[Movement | None]:
    """By words alone. A plain "smile" is the open one, unless another photo is that."""
    names = [_words(stem) for stem in stems]
    named = [_by_name(words) for words in names]
    free: list[Movement] = [smile for smile in SMILES if smile not in named]
    return [
        pose or (free[0] if free and _ANY_SMILE.intersection(words) else None)
        for words, pose in zip(names, named, strict=True)
    ]


def _words(stem: str) -> list[str]:
    undated = _DATE.sub(" ", unicodedata.normalize("NFKC", stem))
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", undated)
    return re.findall(r"[^\W\d_]+|[0-9]+", spaced.casefold())


def _by_name(words: list[str]) -> Movement | None:
    """The longest match, and of those the last: a name tends to start with the patient's."""
    runs = [
        "".join(words[start : start + count])
        for start in reversed(range(len(words)))
        for count in range(1, _MOST_WORDS + 1)
    ]
    return _SPELLINGS.get(max((run for run in runs if run in _SPELLINGS), key=len, default=""))


def _by_number(names: list[list[str]]) -> list[Movement | None]:
    """The number that varies most from name to name, if it runs from 1 to 9. A
    camera's counter is longer, and a series that starts at 0 or goes past 9 is not the paper's."""
    numbers = [[word for word in words if word.isdigit()] for words in names]
    places = [
        [found[place] if place < len(found) else "" for found in numbers]
        for place in range(max(map(len, numbers), default=0))
    ]
    varying = max(places, key=lambda place: len(set(place)), default=[""] * len(names))
    short = [int(word) if 0 < len(word) <= 3 else None for word in varying]
    if any(number is not None and not 1 <= number <= len(POSES) for number in short):
        return [None] * len(names)
    return [POSES[number - 1] if number else None for number in short]
