"""`hemiface view`."""

from typing import Annotated

import typer

from hemiface.cli import options


def view(
    addresses: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[ADDRESS]...", help="The names that monitors print. All of yours if none."
        ),
    ] = None,
    headless: options.Headless = False,
    duration: options.Duration = None,
) -> None:
    """Watch monitors that are already running. Closing this never stops them."""
    from hemiface.bus.address import find
    from hemiface.cli.running import watch

    watch(find(addresses or []), headless, duration)
