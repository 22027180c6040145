"""Telling sources apart by name alone, without loading a decoder."""

import re
from pathlib import Path
from urllib.parse import urlsplit


def public_source(source: str) -> str:
    """The source's name in a form that is safe to store. A file's folders may name the patient, and
    a stream's user part, path or query may hold a password."""
    if "://" not in source:
        return "" if "@" in source else Path(source).name
    try:
        url = urlsplit(source)
        return f"{url.scheme}://{url.hostname}" + (f":{url.port}" if url.port else "")
    except ValueError:
        return ""


def is_live(source: str) -> bool:
    """Whether it is a camera or a stream, which may come back after failing."""
    return "://" in source or bool(re.fullmatch(r"[0-9]{1,4}|/dev/(video|v4l/).+", source))
