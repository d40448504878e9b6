"""The command `effect`."""

from typing import Annotated

from simulator.cli import options
from simulator.cli.commands import command
from simulator.cli.output import call_api

Strategy = Annotated[
    list[str] | None, options.text("-s --strategy", "SPEC", "How everyone plays. Default: the best baseline.")
]
Expert = Annotated[str | None, options.text("--expert", "SPEC", "Whose edge measures skill. Default: master.")]
Games = Annotated[str | None, options.text("--games", "N", "For each cell. Default: the game's usual number.")]


@command(place=40)
def effect(
    game: options.Game,
    strategies: Strategy = None,
    expert: Expert = None,
    network: options.Network = None,
    players: options.PlayersAxis = None,
    decks: options.DecksAxis = None,
    vary: options.Vary = None,
    rules: options.Rules = None,
    preset: options.Preset = None,
    games: Games = None,
    seed: options.Seed = None,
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
    """What does this rule, or another deck, do to the game?

    Holds each cell against the first, in length, fairness, skill and events. With no axis, it is four deck counts.

    \b
    Example:
      cardsim effect shiesta --preset shithead --vary burn_again=true,false
    """
    call_api("effect", "game", locals())
