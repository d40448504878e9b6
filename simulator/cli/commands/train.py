"""The command that trains a player."""

from typing import Annotated

from simulator.cli import options
from simulator.cli.commands import command
from simulator.cli.output import call_api

Against = Annotated[
    list[str] | None,
    options.text("--against", "SPEC", "Repeatable. Whom it practises with. Default: itself and the built-in ones."),
]
Budget = Annotated[str | None, options.text("--games", "N", "The budget. Default: about two minutes of two cores.")]
By = Annotated[
    str | None, options.text("--by", "win|loss", "Seek the win, or avoid the loss. Default: loss where losses matter.")
]
Start = Annotated[str | None, options.text("--start", "MODEL", "Go on from a FILE.npz, or from master.")]


@command(place=80)
def train(
    game: options.Game,
    players: options.FourPlayers = None,
    decks: options.Decks = None,
    rules: options.Rules = None,
    preset: options.Preset = None,
    games: Budget = None,
    by: By = None,
    against: Against = None,
    start: Start = None,
    seed: options.Seed = None,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    no_jit: options.NoJit = False,
    strict: options.Strict = False,
    out: options.Out = None,
    no_save: options.NoSave = False,
    as_json: options.Json = False,
) -> None:
    """How well can our rules be played?

    Trains a small network for this table. Its model.npz is a strategy, to name after -s.

    \b
    Example:
      cardsim train shiesta --preset karma --players 4 --by loss
    """
    call_api("train", "game", locals())
