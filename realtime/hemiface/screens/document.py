"""What a report says, as blocks that the terminal, the screen and a PDF each draw in their way.

`as_lines` is the terminal's way. `document_view.py` has the screen's, and `paper.py` the PDF's.
Text is always shown as typed, and never read as markup. Lengths are in 1/96 inch.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import TYPE_CHECKING, Literal, NamedTuple

from hemiface.vocabulary import Side

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from PySide6.QtCore import QRectF
    from PySide6.QtGui import QPainter

Tone = Literal["plain", "strong", "quiet", "label", "good", "flag", "danger", "large", "title"]


class Inks(NamedTuple):
    """The colours of the paper or the screen, which every chart and picture is given."""

    text: str
    muted: str
    rule: str
    tint: str
    ground: str
    accent: str
    flag: str
    danger: str
    sides: Mapping[Side, str]
    dark: bool = False


PAPER = Inks(
    text="#1a222c",
    muted="#5b6775",
    rule="#d9dee4",
    tint="#f2f5f7",
    ground="#ffffff",
    accent="#1f7a6c",
    flag="#a86400",
    danger="#c0262f",
    sides={"left": "#0072b2", "right": "#8f7b55"},
)


class Text(NamedTuple):
    """A paragraph, or a table's cell."""

    text: str
    tone: Tone = "plain"


class Heading(NamedTuple):
    """The title of what follows. It is never left alone at the foot of a page."""

    text: str


class Notice(NamedTuple):
    """What the reader must not miss."""

    text: str
    danger: bool = False


class Points(NamedTuple):
    """A list with bullets."""

    lines: Sequence[str]


class Bars(NamedTuple):
    """A cell with a bar for each side, from 0 to 1. The patient's right is on the reader's left."""

    left: float
    right: float


Cell = str | Text | Bars


class Table(NamedTuple):
    """Rows under heads, which are repeated on each page. `shares` are the columns' widths."""

    heads: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    shares: Sequence[float] = ()
    centred: bool = True  # all but the first column


class Chart(NamedTuple):
    """A matplotlib chart. `words` stand for it in the terminal."""

    draw: Callable[["Figure", Inks], None]
    height: float
    words: str = ""


class Picture(NamedTuple):
    """A photo or a drawing. `shape` is its height over its width."""

    paint: Callable[["QPainter", "QRectF", Inks], None]
    shape: float
    caption: str = ""


class Verdict(NamedTuple):
    """A result in large type on a panel, with what it rests on beside it."""

    label: str
    headline: str
    tone: Tone = "strong"
    detail: str = ""
    beside: Table | Chart | None = None


class Row(NamedTuple):
    """Columns of blocks, side by side and on one page."""

    columns: Sequence[Sequence["Block"]]
    shares: Sequence[float] = ()


class Log(NamedTuple):
    """Lines of which paper takes only what fits on its page, those of the highest rank first.
    `more` then says how many were left out."""

    lines: Sequence[Text]
    ranks: Sequence[float]
    more: str


class Gap(NamedTuple):
    """Empty room, as for a signature. With no height, it is the rest of the page."""

    height: float | None = None


Block = Text | Heading | Notice | Points | Table | Chart | Picture | Verdict | Row | Log | Gap


@dataclass(frozen=True)
class Document:
    """A report. The terminal shows only its body.

    `name` stands under the title, and `facts` under that. Each later page is headed by `who`,
    the title and `when`, so that a loose one still says whose it is.
    """

    title: str
    body: Sequence[Block]
    appendix: Sequence[Block] = ()
    name: str = ""
    facts: Sequence[tuple[str, str]] = ()
    who: str = ""
    when: str = ""
    footer: str = ""
    type_size: float = 1.0  # against the usual

    @property
    def blocks(self) -> list[Block]:
        # Each of the user's texts has a box of its own, so right-to-left ones reorder nothing.
        facts = [[Text(label, "label"), Text(value)] for label, value in self.facts if value]
        head: list[Block] = [
            Text(self.title, "title"),
            Text(self.name, "large"),
            *rows_of(facts, 3),
        ]
        return [*head, Gap(4), *self.body, *self.appendix]

    @property
    def text(self) -> str:
        return "\n".join(as_lines(self.blocks))


def warnings(lines: Iterable[str]) -> list[Block]:
    return [Notice(f"Warning: {line}", danger=True) for line in lines]


def notes(lines: Iterable[str]) -> list[Block]:
    return [Text(line, "quiet") for line in lines]


def section(title: str, *blocks: Block) -> list[Block]:
    """Nothing at all, unless there is something to put under the title."""
    empty = all(isinstance(block, Table) and not block.rows for block in blocks)
    return [] if empty else [Heading(title), *blocks]


def rows_of(columns: Sequence[Sequence[Block]], least: int, most: int = 0) -> list[Row]:
    """Columns of one width, with at least and at most so many to a row."""
    count = max(least, min(len(columns), most or len(columns)))
    starts = range(0, len(columns), count)
    return [Row(columns[start : start + count], [1] * count) for start in starts]


def as_lines(blocks: Iterable[Block]) -> Iterator[str]:
    """As plain text."""
    for block in blocks:
        match block:
            case Text(text) | Notice(text) | Chart(words=text):
                yield from text.splitlines()
            case Heading(text):
                yield from ("", text)
            case Points(lines):
                yield from (f"- {line}" for line in lines)
            case Log(lines):
                yield from (line.text for line in lines)
            case Verdict(label, headline, _, detail, beside):
                yield f"{label}: {headline}. {detail}".strip()
                yield from as_lines([beside] if beside else [])
            case Row(columns):
                yield from as_lines(block for column in columns for block in column)
            case Table(heads, rows) if rows:
                yield from _aligned([heads, *rows])


def _aligned(rows: Sequence[Sequence[Cell]]) -> Iterator[str]:
    texts = [[_words(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip_longest(*texts, fillvalue="")]
    for row in texts:
        yield "  " + "  ".join(map(str.ljust, row, widths)).rstrip()


def _words(cell: Cell) -> str:
    if isinstance(cell, Bars):
        return ""
    return (cell.text if isinstance(cell, Text) else cell).replace("\n", " ")
