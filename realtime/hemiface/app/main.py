"""The `hemiface` command."""

import io
import signal
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from hemiface import __version__
from hemiface.app.commands import demo, doctor, monitor, packs, report
from hemiface.app.commands.start import start_screen
from hemiface.bedside.commands import bedside, pairing, view
from hemiface.clinic.commands import clinic, compare, examination, grade, study
from hemiface.errors import HemifaceError
from hemiface.lab.commands import analyze, laboratory, sessions
from hemiface.libraries import cannot_load
from hemiface.live.processes.child import limit_threads
from hemiface.live.processes.detached import FROM_INPUT, read_arguments
from hemiface.practice.commands import exercise, therapy
from hemiface.screens.cli.output import say, warn

COMMANDS: tuple[Callable[..., None], ...] = (
    demo.demo,
    monitor.monitor,
    view.view,
    analyze.analyze,
    sessions.review,
    sessions.export,
    sessions.import_,
    sessions.reanalyze,
    examination.exam,
    grade.grade,
    compare.compare,
    report.report,
    *clinic.COMMANDS,
    *packs.COMMANDS,
    *laboratory.COMMANDS,
    *study.COMMANDS,
    exercise.exercise,
    therapy.programme,
    therapy.progress,
    bedside.bedside,
    pairing.pair,
    pairing.revoke,
    doctor.doctor,
)

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in COMMANDS:
    app.command(command.__name__.rstrip("_"))(command)


@app.callback(invoke_without_command=True)
def start(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """A real-time monitor for facial palsy. Not clinically validated.

    With no command, it opens the start screen.
    """
    if version:
        say(f"hemiface {__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        start_screen(context)


def main() -> None:
    limit_threads()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # clean up as for Ctrl-C
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # for a file's name in a script the console lacks
    try:
        # None leaves them to Typer, which also expands wildcards on Windows.
        arguments = read_arguments() if sys.argv[1:] == [FROM_INPUT] else None
        sys.exit(app(arguments, prog_name="hemiface", standalone_mode=False))
    except typer.TyperException as error:
        mistake = " ".join(error.format_message().split()).rstrip(".")
        warn(f"{mistake}; add --help to see the options.")
        sys.exit(2)
    except HemifaceError as error:
        warn(str(error))
        sys.exit(1)
    except ImportError as error:
        warn(str(cannot_load(error)))
        sys.exit(1)
    except OSError as error:  # even asking whether a path is a folder can be forbidden
        if error.filename is None:
            raise
        warn(f"Cannot use {error.filename} ({error.strerror}): check its name and permissions.")
        sys.exit(1)
