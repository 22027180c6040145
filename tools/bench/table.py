"""The rows that a benchmark or an evaluation reports, and how they are printed."""

from collections.abc import Iterable

from msgspec import Struct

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
