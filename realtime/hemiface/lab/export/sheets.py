"""The CSV files, written a block at a time so that any length of session fits in memory."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, closing
from math import nan
from pathlib import Path

from msgspec.structs import astuple, replace

from hemiface.face.measures.motion import motion
from hemiface.face.measures.row import MEASURES, to_row
from hemiface.face.measures.values import Measures
from hemiface.lab.export.dictionary import TABLES
from hemiface.lab.export.episodes import Episode, Names, corrections
from hemiface.lab.storage.correcting import with_moved_points
from hemiface.store.ratings import Correction
from hemiface.store.session import Session
from hemiface.store.tables import Block, Table, frame_lines, point_lines, quoted
from hemiface.tracking.landmarks import NAMES
from hemiface.vocabulary import ROMAN

DICTIONARY = "dictionary.csv"
_WITH_POINTS = ("points.csv", "corrected_points.csv")


def write_sheets(
    folder: Path,
    session: Session,
    episodes: Sequence[Episode],
    names: Names,
    corrected_by: str | None,
    advance: Callable[[int], None],
) -> None:
    """`corrected_by` puts that rater's points, and their measures, in the machine's place."""
    any_moves = bool(corrections(session))
    wanted = [
        name
        for name in TABLES
        if (any_moves or not name.startswith("corrected_"))
        and not (names.deidentify and name in _WITH_POINTS)
    ]
    with ExitStack() as stack:

        def table(name: str, columns: Iterable[str]) -> Table:
            return stack.enter_context(closing(Table(folder / name, columns)))

        dictionary = table(DICTIONARY, ("file", "column", "unit", "description"))
        for name in wanted:
            for column, meaning in TABLES[name].items():
                dictionary.add((name, column, meaning.unit, meaning.description))
        tables = {name: table(name, TABLES[name]) for name in wanted}
        _judgements(tables, session, episodes, names)
        source = names.source(session)
        moves: dict[int, dict[str, list[Correction]]] = defaultdict(dict)
        for (frame, rater), each in corrections(session).items():
            moves[frame][rater] = each
        for block in session.blocks():
            if names.deidentify:
                block.captured_at[:] = nan
            for frame in sorted(moves.keys() & block.frames.tolist()):
                _correct(tables, session, names, block, moves[frame], corrected_by)
            tables["frames.csv"].write(frame_lines(source, block))
            if points := tables.get("points.csv"):
                points.write(point_lines(source, block))
            advance(len(block.frames))


def _correct(
    tables: dict[str, Table],
    session: Session,
    names: Names,
    block: Block,
    by_rater: dict[str, list[Correction]],
    corrected_by: str | None,
) -> None:
    """Writes each rater's rows for one frame, and puts those of `corrected_by` in the block."""
    frame, source = next(iter(by_rater.values()))[0].frame, names.source(session)
    (machine,), at = session.frames(frame, frame + 1), frame - block.frames[0]
    untouched = block.copy_of(at)
    for rater, moves in by_rater.items():
        own, stored = untouched.copy_of(0), with_moved_points(session, machine, moves)
        (left, right), status = stored.measures.sight, stored.measures.status
        own.words[0, :-1] = status, *left, *right
        own.numbers[0, : len(MEASURES)] = to_row(stored.measures)
        own.numbers[0, len(MEASURES) :] += _shift_mm(stored.measures, machine.measures)
        if stored.face:
            own.points[0] = stored.face.points
        if rater == corrected_by:
            block.words[at], block.numbers[at] = own.words[0], own.numbers[0]
            block.points[at] = own.points[0]
        line = frame_lines(source, own)
        tables["corrected_frames.csv"].write(f"{quoted(names.rater(rater))},{line}")
        if machine.face and (points := tables.get("corrected_points.csv")):
            for move in (move for move in moves if move.point in NAMES):
                was = machine.face.points[NAMES.index(move.point), :2].tolist()
                places = (round(px, 3) for px in (*was, move.x_px, move.y_px))
                points.add(
                    (names.rater(rater), source, frame, move.point, *places, *own.captured_at)
                )


def _shift_mm(by_rater: Measures, machine: Measures) -> tuple[float, ...]:
    """What moving the points adds to each excursion. It adds nothing to the skin's."""
    moved = motion(by_rater, machine)
    left, right = (replace(side, cheek_mm=0, chin_mm=0) for side in (moved.left, moved.right))
    return *astuple(left), *astuple(right)


def _judgements(
    tables: dict[str, Table], session: Session, episodes: Sequence[Episode], names: Names
) -> None:
    source, zero_at = names.source(session), names.zero_at(session)
    for episode in episodes:
        tables["events.csv"].add((source, *episode.cells()))
    for t_s, grade in session.grades():
        chances = grade.probabilities or (None,) * len(ROMAN)
        row = source, t_s, grade.house_brackmann, grade.affected, *chances, zero_at + t_s
        tables["grades.csv"].add(row)
