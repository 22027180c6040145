"""Telling sources apart by name alone, without loading a decoder."""

import re


def is_live(source: str) -> bool:
    """Whether it is a camera or a stream, which may come back after failing."""
    return "://" in source or bool(re.fullmatch(r"[0-9]{1,4}|/dev/(video|v4l/).+", source))
