"""The commands that play games. Each hands its parameters, by name, to the API function of its own name."""

from typing import Annotated

import typer

from simulator.cli import options
from simulator.cli.commands import command
from simulator.cli.output import call_api


@command(place=10)
def run(
    game: options.Game,
    strategies: options.Strategies = None,
    players: options.Players = None,
    decks: options.Decks = None,
    rules: options.Rules = None,
    preset: options.Preset = None,
    games: options.Games = None,
    seed: options.Seed = None,
    by: options.By = None,
    precision: options.Precision = None,
    events: options.Events = False,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    chunk_size: options.ChunkSize = None,
    no_jit: options.NoJit = False,
    strict: options.Strict = False,
    keep_games: options.KeepGames = False,
    out: options.Out = None,
    no_save: options.NoSave = False,
    as_json: options.Json = False,
) -> None:
    """What happens at this table?

    Win rates, scores, lengths and seat advantage. The last -s fills the seats that are left, and the line-up moves on
    one seat with each game.

    \b
    Example:
      cardsim run shiesta -s saver -s lowest --games 1M
    """
    call_api("run", "game", locals())


@command(place=20)
def compare(
    game: options.Game,
    strategies: options.Strategies = None,
    players: options.FourPlayers = None,
    decks: options.Decks = None,
    rules: options.Rules = None,
    preset: options.Preset = None,
    games: options.Games = None,
    seed: options.Seed = None,
    by: options.By = None,
    margin: options.Margin = None,
    until_decided: options.UntilDecided = False,
    precision: options.Precision = None,
    matchups: options.Matchups = False,
    events: options.Events = False,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    chunk_size: options.ChunkSize = None,
    no_jit: options.NoJit = False,
    strict: options.Strict = False,
    keep_games: options.KeepGames = False,
    out: options.Out = None,
    no_save: options.NoSave = False,
    as_json: options.Json = False,
) -> None:
    """Which strategy is best, and could that be chance?

    Seats are drawn fairly, and each deal is played in every rotation. With no -s, the quick built-in strategies meet.

    \b
    Example:
      cardsim compare abroasta -s hoarder -s highest --until-decided
    """
    call_api("compare", "game", locals())


@command(place=30)
def sweep(
    game: options.Game,
    strategies: options.Strategies = None,
    players: options.PlayersAxis = None,
    decks: options.DecksAxis = None,
    vary: options.Vary = None,
    rules: options.Rules = None,
    preset: options.Preset = None,
    games: options.CellGames = None,
    seed: options.Seed = None,
    compare: options.Compare = False,
    network: options.Network = None,
    by: options.By = None,
    margin: options.Margin = None,
    until_decided: options.UntilDecided = False,
    precision: options.Precision = None,
    matchups: options.Matchups = False,
    events: options.Events = False,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    chunk_size: options.ChunkSize = None,
    no_jit: options.NoJit = False,
    strict: options.Strict = False,
    keep_games: options.KeepGames = False,
    out: options.Out = None,
    no_save: options.NoSave = False,
    as_json: options.Json = False,
) -> None:
    """What do decks, players, rules or parameters change?

    Several axes give their product. With none, the axis is four deck counts.

    \b
    Example:
      cardsim sweep shiesta -s saver -s lowest --players 3..5 --decks 1..4
    """
    call_api("sweep", "game", locals())


@command(place=100)
def batch(
    study: Annotated[str, typer.Argument(metavar="STUDY.toml", help="A study file.")],
    games: options.BatchGames = None,
    seed: options.BatchSeed = None,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    chunk_size: options.ChunkSize = None,
    no_jit: options.NoJit = False,
    strict: options.Strict = False,
    keep_games: options.KeepGames = False,
    out: options.Out = None,
    no_save: options.NoSave = False,
    as_json: options.Json = False,
) -> None:
    """Play many experiments from one file.

    \b
    Example:
      cardsim batch examples/decks.toml --out results/runs/decks
    """
    call_api("batch", "study", locals())


@command(place=110)
def resume(
    folder: Annotated[str, typer.Argument(metavar="DIR", help="The folder of a run that was stopped.")],
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    chunk_size: options.ChunkSize = None,
    as_json: options.Json = False,
) -> None:
    """Finish a run that was stopped.

    The result is that of an unbroken run. Of a finished run it is simply printed.

    \b
    Example:
      cardsim resume results/runs/decks
    """
    call_api("resume", "folder", locals())


@command(place=200)
def tune(
    game: options.Game,
    strategy: Annotated[
        str | None, typer.Argument(metavar="[SPEC]", help="Default: tactician.", show_default=False)
    ] = None,
    against: options.Against = None,
    players: options.FourPlayers = None,
    decks: options.Decks = None,
    rules: options.Rules = None,
    preset: options.Preset = None,
    games: options.Budget = None,
    seed: options.Seed = None,
    by: options.By = None,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    chunk_size: options.ChunkSize = None,
    no_jit: options.NoJit = False,
    strict: options.Strict = False,
    out: options.Out = None,
    no_save: options.NoSave = False,
    as_json: options.Json = False,
) -> None:
    """Find a strategy's best parameters.

    Those declared with between(...) are searched, unless the SPEC fixes them.

    \b
    Example:
      cardsim tune abroasta tactician --against highest
    """
    call_api("tune", "game", locals())
