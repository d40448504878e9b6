"""The command line: parse, call the Python API, print. Numba is imported only by commands that need it."""

from typing import Annotated

import typer

from simulator.cli.commands import every_command
from simulator.cli.exits import Command
from simulator.version import __version__

app = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

for command in every_command():
    app.command(cls=Command)(command)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"cardsim {__version__}")
        raise typer.Exit


@app.callback()
def cardsim(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Find out what wins at the card games Shiesta and Abroasta.

    \b
    Example:
      cardsim compare shiesta
    """


def main() -> None:
    app(prog_name="cardsim")
