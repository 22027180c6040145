"""The `hemiface` command. It loads only the module of the command that was given."""

import ast
import io
import signal
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import fields, is_dataclass
from importlib.util import find_spec
from inspect import Parameter, Signature, signature
from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated, Any

import typer

from hemiface import __version__
from hemiface.errors import HemifaceError
from hemiface.libraries import QT_VARIABLES, cannot_load, keep_from_opencv
from hemiface.live.processes.child import limit_threads
from hemiface.live.processes.detached import FROM_INPUT, read_arguments
from hemiface.screens.cli.output import say, warn

# Each module's commands, in the order of the help. A command is the function of its name.
_MODULES = {
    "app.commands.monitor": ("demo", "monitor"),
    "lab.commands.analyze": ("analyze",),
    "lab.commands.sessions": ("review", "export", "import_", "reanalyze"),
    "lab.commands.laboratory": ("mark", "delay"),
    "clinic.commands.examination": ("exam",),
    "clinic.commands.grade": ("grade",),
    "clinic.commands.compare": ("compare",),
    "app.commands.report": ("report",),
    "clinic.commands.photos": ("add", "measure", "correct"),
    "clinic.commands.scoring": ("score", "treat"),
    "clinic.commands.patient_record": ("patient", "settle", "delete"),
    "clinic.commands.letter": ("summary", "letter"),
    "clinic.commands.study": ("study", "validate"),
    "practice.commands.exercise": ("exercise",),
    "practice.commands.therapy": ("programme", "progress"),
    "bedside.commands.bedside": ("bedside",),
    "bedside.commands.view": ("view",),
    "bedside.commands.pairing": ("pair", "revoke"),
    "app.commands.packs": ("pack", "unpack"),
    "app.commands.doctor": ("doctor",),
}
COMMANDS = {
    function.rstrip("_"): f"hemiface.{module}:{function}"
    for module, functions in _MODULES.items()
    for function in functions
}


def start(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """A real-time monitor for facial palsy. Not clinically validated.

    With no command, it opens the caseload.
    """
    if version:
        say(f"hemiface {__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        resolve_name("hemiface.app.commands.start:start_screen")(context)


def program(loaded: Iterable[str]) -> typer.Typer:
    """With these commands or, if there are none, with only the summary of each."""
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback(invoke_without_command=True)(start)
    for name in loaded:
        app.command(name)(_with_shared_options(resolve_name(COMMANDS[name])))
    if not app.registered_commands:
        for name, target in COMMANDS.items():
            app.command(name, help=_docstring(target))(lambda: None)
    return app


def _docstring(target: str) -> str | None:
    """Read from the source, since importing every command would take seconds."""
    module, _, name = target.partition(":")
    spec = find_spec(module)
    assert spec and spec.origin
    statements = ast.parse(Path(spec.origin).read_bytes()).body
    functions = {each.name: each for each in statements if isinstance(each, ast.FunctionDef)}
    return ast.get_docstring(functions[name])


def _with_shared_options(command: Callable[..., None]) -> Callable[..., None]:
    """A command takes shared options as one dataclass. Typer needs a parameter for each."""
    own = signature(command).parameters
    shared: dict[str, Any] = {
        name: each.annotation for name, each in own.items() if is_dataclass(each.annotation)
    }
    parameters = [each for name, each in own.items() if name not in shared]
    for group in shared.values():
        parameters += signature(group).parameters.values()

    def call(**given: object) -> None:
        for name, group in shared.items():
            given[name] = group(**{each.name: given.pop(each.name) for each in fields(group)})
        command(**given)

    by_name = Signature([each.replace(kind=Parameter.KEYWORD_ONLY) for each in parameters])
    call.__doc__, call.__signature__ = command.__doc__, by_name  # type: ignore[attr-defined]
    return call


def run(arguments: Sequence[str] | None = None) -> Any:
    """Gives the exit status. With None, Typer takes the arguments, and expands wildcards."""
    words = [word for word in arguments or sys.argv[1:] if word != "--"]
    app = program(COMMANDS.keys() & words[:1])
    return app(arguments, prog_name="hemiface", standalone_mode=False)


def main() -> None:
    limit_threads()
    keep_from_opencv(*QT_VARIABLES)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # clean up as for Ctrl-C
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # for a file's name in a script the console lacks
    try:
        sys.exit(run(read_arguments() if sys.argv[1:] == [FROM_INPUT] else None))
    except typer.TyperException as error:
        mistake = " ".join(error.format_message().split()).rstrip(".?")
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
