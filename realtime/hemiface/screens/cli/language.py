"""`--language`."""

import os
from typing import Annotated

import typer

from hemiface.errors import HemifaceError
from hemiface.language import NAMES, VARIABLE, choose_language, language_of
from hemiface.screens.cli.output import warn
from hemiface.store.at_home import language_for


def _choose(context: typer.Context, code: str | None) -> str | None:
    """Click handles an option that was not given after those that were, so --patient is known by
    now."""
    if code is not None:
        if (language := language_of(code)) is None:
            raise typer.BadParameter(f"give one of {', '.join(NAMES)}.")
        choose_language(language)
        return language
    if (patient := context.params.get("patient")) and not os.environ.get(VARIABLE):
        try:
            choose_language(language_for(patient))
        except HemifaceError as error:
            # An unreadable setting must not keep a bed from being watched.
            warn(f"{error} English is used for now.")
    return None


Language = Annotated[
    str | None,
    typer.Option(
        "--language",
        metavar="CODE",
        callback=_choose,
        help="What the patient reads and hears: en, es, fr or de. By default, their own language.",
    ),
]
