"""The scorecard as one page for the terminal, and as a table for the manual."""

from collections.abc import Iterable, Sequence

from tools.scorecard.results import Scored, Value

Compared = tuple[Scored, Scored | None]  # a row, and the same row of the run that it is set against


def _earlier(value: Value, last: Scored | None) -> str:
    return next((old.shown for old in last.values if old.name == value.name), "") if last else ""


def _columns(lines: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def text(rows: Iterable[Compared]) -> str:
    lines = [
        ("", "right / wrong / unanswered", "figure", "all", "held out", "target", "", "before")
    ]
    for row, last in rows:
        counts = row.counts()
        if last:
            better, worse = row.changes(last)
            if better or worse:
                counts += f" ({len(better)} better, {len(worse)} worse)"
        head = (row.name, counts)
        for value in row.values or [Value("", "", "", "", missed=False)]:
            verdict, earlier = "MISSED" if value.missed else "", _earlier(value, last)
            figures = value.name, value.shown, value.shown_held_out, value.target
            lines.append((*head, *figures, verdict, "" if earlier == value.shown else earlier))
            head = ("", "")
    return _columns(lines)


def markdown(rows: Iterable[Compared]) -> str:
    lines = [
        "| | Right / wrong / unanswered | Figure (held-out half) | Target |",
        "|---|---|---|---|",
    ]
    for row, _ in rows:
        figures = [
            f"{value.name} {f'**{value.shown}**' if value.missed else value.shown}"
            f" ({value.shown_held_out})"
            for value in row.values
        ]
        targets = [value.target for value in row.values if value.target]
        targets = targets[:1] if len(set(targets)) == 1 else targets
        cells = row.name, row.counts(), "; ".join(figures), "; ".join(targets)
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)
