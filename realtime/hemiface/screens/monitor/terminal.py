"""The live view for a terminal. Into a pipe or a log, it writes plain lines instead."""

import time
from collections.abc import Sequence

from msgspec.structs import astuple
from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from hemiface.bus.address import Address
from hemiface.bus.client import Client
from hemiface.face.grading.estimate import CAVEAT
from hemiface.face.grading.words import warning_lines
from hemiface.face.measures.row import INDEX_NAMES
from hemiface.screens import wording
from hemiface.vocabulary import ALL_REGIONS, SIDES

REDRAW_S = 0.25
LINE_S = 2.0
SHOWN_FLAGS = 5
_STYLES = {"calm": "bold", "flag": "bold black on yellow", "blind": "bold reverse"}


class TerminalView:
    def __init__(self, addresses: Sequence[Address]) -> None:
        self._clients = [Client(address) for address in addresses]
        self._console = Console(markup=False, highlight=False, emoji=False)
        self._live = Live(console=self._console, auto_refresh=False, transient=True)
        self._drawn_s = 0.0
        self._printed: dict[Client, set[int]] = {client: set() for client in self._clients}
        self._blind: dict[Client, bool] = {}
        if self._console.is_interactive:
            self._live.start()

    @property
    def monitors_gone(self) -> bool:
        return all(client.lost or client.heartbeat.state == "ended" for client in self._clients)

    def refresh(self) -> None:
        changed = False
        for client in self._clients:
            client.poll()
            self._print_flags(client)
            blind = wording.measured(client) is None
            changed |= self._blind.get(client) != blind
            self._blind[client] = blind
        period_s = REDRAW_S if self._live.is_started else LINE_S
        if changed or time.monotonic() - self._drawn_s >= period_s:
            self._drawn_s = time.monotonic()
            if self._live.is_started:
                self._live.update(Group(*map(panel, self._clients)), refresh=True)
            else:
                for client in self._clients:
                    self._print(client, line(client))

    def close(self) -> None:
        for client in self._clients:
            client.poll()
            self._print_flags(client)
            client.close()
        if self._live.is_started:
            self._live.stop()

    def _print_flags(self, client: Client) -> None:
        """Each flag once, with its final size, where it stays after the run."""
        ended = {flag.id: flag for flag in client.flags if flag.ended}
        for key in sorted(ended.keys() - self._printed[client]):
            self._print(
                client, f"Flag at {wording.clock(ended[key].onset_s)}: {ended[key].describe()}"
            )
        self._printed[client] = set(ended)

    def _print(self, client: Client, text: str) -> None:
        name = f"{client.address.name}: " if self._clients[1:] else ""
        self._console.print(name + text, soft_wrap=True)


def line(client: Client) -> str:
    title, detail, _ = wording.headline(client)
    if (result := wording.measured(client)) is None:
        return f"{title}. {detail}."
    indices = zip(INDEX_NAMES, astuple(result.measures.corrected), strict=True)
    values = ", ".join(f"{name} {wording.number(value, 3)}" for name, value in indices)
    warned = "".join(f"{each} " for each in warning_lines(result.grade.warnings))
    grade = wording.grade_line(result.grade)
    return f"{wording.clock(result.t_s)} {warned}{title}. Index: {values}. {grade}"


def panel(client: Client) -> Panel:
    title, detail, tone = wording.headline(client)
    parts: list[RenderableType] = [Text(f" {title} ", _STYLES[tone]), Text(f" {detail}\n", "dim")]
    if client.sample:
        lines = warning_lines(client.sample.result.grade.warnings)
        parts[:0] = [Text(f"Warning: {each}", "bold white on red") for each in lines]
    if result := wording.measured(client):
        table = Table("", "Asymmetry index", "Left, from rest", "Right, from rest", box=None)
        whole, *indices = (wording.number(value, 3) for value in astuple(result.measures.corrected))
        table.add_row("Global", whole)
        for region, index in zip(ALL_REGIONS, (*indices, "", ""), strict=True):
            values = (wording.excursion(result, side, region) for side in SIDES)
            cells = (v if isinstance(v, str) else wording.number(v, 1, " mm") for v in values)
            table.add_row(region.capitalize(), index, *cells)
        parts += [table, Text(f"\n {wording.affected(result)}.  {wording.blinks(result)}")]
        parts += [Text(f" {wording.grade_line(result.grade)}"), Text(f" {CAVEAT}", "dim")]
    for flag in client.flags[: -SHOWN_FLAGS - 1 : -1]:
        parts.append(Text(f" {wording.clock(flag.onset_s)}  {flag.describe()}", "yellow"))
    strip = wording.strip(client, client.heartbeat.latency_ms)
    return Panel(Group(*parts), title=Text(client.heartbeat.source), subtitle=Text(strip), width=84)
