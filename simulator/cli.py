"""The command line, built from each command's options. Values stay text, since the command checks them."""

import contextlib
import dataclasses
import inspect
import sys
import textwrap
from collections.abc import Callable, Iterable
from typing import Annotated, Any

import typer

from simulator.commands import COMMAND_NAMES
from simulator.commands.common.command import Command, CommandOption, find_command
from simulator.commands.common.result import Result
from simulator.errors import GameBrokenOff
from simulator.exits import CleanExitCommand
from simulator.inputs.text import safe_name
from simulator.reporting.tables import drawing_on
from simulator.storage.folder import fresh_path
from simulator.version import __version__

_JSON = typer.Option("--json", help="Print one JSON document, and nothing else.")
_IDLE_NO_SAVE = typer.Option("--no-save", hidden=True)  # so that a script can give it to any command


def main() -> None:
    """Run the command that `sys.argv` names. The others are not even imported."""
    named = [word for word in sys.argv[1:2] if word in COMMAND_NAMES]
    build_app(named or COMMAND_NAMES)(prog_name="cardsim")


def build_app(names: Iterable[str] = COMMAND_NAMES) -> typer.Typer:
    """Return a Typer application that has these commands."""
    app = typer.Typer(
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_cardsim)
    for name in sorted(names, key=lambda name: find_command(name).place):
        command = find_command(name)
        help = f"{command.description}\n\n\b\nExample:\n{textwrap.indent(command.example, '  ')}"
        app.command(name, cls=CleanExitCommand, help=help)(_callback(name, command))
    return app


def __getattr__(name: str) -> typer.Typer:
    """Build `app` when a program asks for it."""
    if name != "app":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return build_app()


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"cardsim {__version__}")
        raise typer.Exit


def _cardsim(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Simulate card games, to find out which strategy wins and what a rule does.

    \b
    Example:
      cardsim compare shiesta
    """


def _callback(name: str, command: Command) -> Callable[..., None]:
    """Return the function that Typer calls, with a parameter for each option that the command line has."""
    options = sorted(command.options_class.declared().values(), key=lambda each: each.scope)
    parameters = [_parameter(each) for each in options if each.flags != ()]
    extras = {"as_json": _JSON} | ({} if hasattr(command.options_class, "no_save") else {"unused": _IDLE_NO_SAVE})
    parameters += [_keyword(extra, Annotated[bool, info], False) for extra, info in extras.items()]

    def callback(**values: Any) -> None:
        as_json, _ = values.pop("as_json"), values.pop("unused", None)
        given = {key: value for key, value in values.items() if value is not None and value is not False}
        if "no_save" in values and not given.keys() & {"out", "no_save"}:
            subject = given[options[0].name].replace(".toml", "").split("/")[-1]
            given["out"] = fresh_path(f"{name}-{safe_name(subject)}")
        _run(command, given, as_json)

    callback.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return callback


def _parameter(option: CommandOption[Any, Any]) -> inspect.Parameter:
    if not option.metavar:
        return _keyword(option.name, Annotated[bool, typer.Option(*option.spellings, help=option.help)], False)
    details: dict[str, Any] = {"metavar": option.metavar, "help": option.help, "show_default": False}
    if option.is_argument:
        info = typer.Argument(**details, autocompletion=_game_names if option.metavar == "GAME" else None)
    else:
        info = typer.Option(*option.spellings, **details)
    if option.default is dataclasses.MISSING:
        return _keyword(option.name, Annotated[str, info], inspect.Parameter.empty)
    return _keyword(option.name, Annotated[list[str] | None if option.is_repeatable else str | None, info], None)


def _keyword(name: str, annotation: object, default: object) -> inspect.Parameter:
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, annotation=annotation, default=default)


def _game_names() -> list[str]:
    from simulator.games import game_names

    return game_names()


def _run(command: Command, given: dict[str, Any], as_json: bool) -> None:
    """Call a command's function, and print its result, or as much of one as there is."""
    try:
        # What a strategy prints is no part of the result, but the table of `play` is.
        with drawing_on(sys.stderr if as_json else sys.stdout), contextlib.redirect_stdout(sys.stderr):
            result = command.function(**given)
    except GameBrokenOff as failure:
        if not as_json:
            sys.stdout.write(Result(failure.document).to_terminal())
        raise
    except KeyboardInterrupt as interruption:
        if hasattr(interruption, "best_so_far") and not as_json:
            print(interruption.best_so_far)
        raise
    if isinstance(result, Result) and result.saved:
        print(f"Saved in {result.saved}", file=sys.stderr)
    sys.stdout.write(result.to_json() if as_json else result.to_terminal())
