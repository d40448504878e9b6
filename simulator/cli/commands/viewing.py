"""The commands that show what was played."""

import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

import simulator
from simulator.cli import options
from simulator.cli.commands import command
from simulator.cli.output import call_api, show_json_without_play


@command(place=120)
def plot(
    folder: options.Folder = None, image_format: options.ImageFormat = "png", as_json: options.Json = False
) -> None:
    """Draw a run's plots, into its plots/ folder.

    \b
    Example:
      cardsim plot results/runs/decks --format svg
    """
    result = simulator.load(folder)
    with _warnings_as_notices():
        paths = result.save_plots(format=image_format)
    _list_files("plot", result, paths, as_json)


@command(place=130)
def report(folder: options.Folder = None, as_json: options.Json = False) -> None:
    """Write one page to share: report.html, and report.md.

    \b
    Example:
      cardsim report results/runs/decks
    """
    result = simulator.load(folder)
    with _warnings_as_notices():
        paths = result.report()
    _list_files("report", result, paths, as_json)


@contextmanager
def _warnings_as_notices() -> Iterator[None]:
    """Each is said once, without a file and a line."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        yield
    for message in dict.fromkeys(str(each.message) for each in caught):
        print(message, file=sys.stderr)


def _list_files(name: str, result: "simulator.Result", paths: Sequence[Path], as_json: bool) -> None:
    if as_json:
        about = {key: result.document[key] for key in ("game", "engine", "seed", "saved")}
        show_json_without_play(name, about | {"files": [str(path) for path in paths]})
    else:
        print(*paths, sep="\n")


@command(place=170)
def replay(
    source: Annotated[str, typer.Argument(metavar="GAME|DIR", help="A game, or the folder of a run.")],
    strategies: options.Strategies = None,
    players: options.Players = None,
    decks: options.Decks = None,
    rules: options.Rules = None,
    preset: options.Preset = None,
    seed: options.Seed = None,
    game: options.Number = None,
    deal: options.Deal = None,
    cell: options.Cell = None,
    round: options.Round = None,
    no_jit: options.NoJit = False,
    strict: options.Strict = False,
    no_save: options.NeverSaves = False,
    as_json: options.Json = False,
) -> None:
    """Show one game, move by move.

    A loop is shown once. A game in rounds is summed up round by round. --json has every move.

    \b
    Example:
      cardsim replay shiesta -s saver -s lowest --seed 1 --game 42
    """
    call_api("replay", "source", locals())
