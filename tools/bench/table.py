"""The rows that a benchmark or an evaluation reports, and how they are printed."""

import re
from collections.abc import Iterable

from msgspec import Struct

from tools.paths import REPO

VERDICTS = {True: "met", False: "MISSED", None: ""}


class Row(Struct, frozen=True):
    """One figure. `met` is None where there is no target to meet."""

    name: str
    measured: str
    target: str = ""
    aim: str = ""
    met: bool | None = None


def print_table(title: str, rows: Iterable[Row]) -> None:
    """Print the rows as a Markdown table, which also reads well in a terminal."""
    lines = [("Measure", "Measured", "Target", "Aim", "Verdict")]
    lines += [(row.name, row.measured, row.target, row.aim, VERDICTS[row.met]) for row in rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    print(f"\n## {title}\n")
    for index, line in enumerate(lines):
        print("| " + " | ".join(map(str.ljust, line, widths)) + " |")
        if index == 0:
            print("|" + "|".join("-" * (width + 2) for width in widths) + "|")
    print(flush=True)


def write_manual(heading: str, table: str) -> None:
    """In place of the first table under that heading of docs/accuracy.md."""
    path = REPO / "docs" / "accuracy.md"
    start, line, rest = path.read_text(encoding="utf-8").partition(f"## {heading}\n")
    rest = re.sub(r"(?m)(^\|.*\n)+", lambda _: table + "\n", rest, count=1)
    path.write_text(start + line + rest, encoding="utf-8")


def for_manual(rows: Iterable[Row]) -> str:
    lines = ["| | Measured | Target |", "|---|---|---|"]
    for row in rows:
        measured = f"**{row.measured}**" if row.met is False else row.measured
        lines.append(f"| {row.name.strip()} | {measured} | {row.target} |")
    return "\n".join(lines)
