"""Printing. Names and messages are plain text, never markup or terminal codes."""

import sys

import msgspec

_CONTROLS = dict.fromkeys([*range(32), *range(127, 160)], "?")


def say(text: str) -> None:
    print(text.translate(_CONTROLS), flush=True)


def warn(text: str) -> None:
    print(text.translate(_CONTROLS), file=sys.stderr, flush=True)


def print_json(value: object) -> None:
    """One line of UTF-8, with null for what was not measured."""
    from hemiface.bus.messages import plain

    sys.stdout.buffer.write(msgspec.json.encode(value, enc_hook=plain) + b"\n")
    sys.stdout.flush()
