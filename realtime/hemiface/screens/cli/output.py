"""Printing. Names and messages are plain text, never markup or terminal codes."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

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


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float], None]]:
    """Give it the share that is done. It shows only in a terminal."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield lambda _: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(title, total=1)
        yield lambda done: bar.update(task, completed=done)
