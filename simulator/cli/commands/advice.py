"""The commands for a player's own questions."""

from typing import Annotated

import typer

from simulator.cli import options
from simulator.cli.commands import command
from simulator.cli.options import text
from simulator.cli.output import call_api

Game = Annotated[str, typer.Argument(metavar="GAME", help="shiesta.")]
By = Annotated[str | None, text("--by", "win|loss", "Default: loss where play goes on to a last player, else win.")]

Me = Annotated[str | None, text("--me", "SEAT", "Your cards: HAND / FACE UP / FACE DOWN.")]
Others = Annotated[list[str] | None, text("--other", "SEAT", "Repeatable, in the order of play after you.")]
Pile = Annotated[str | None, text("--pile", "CARDS", "From the bottom up; ? may stand below the top. Default: empty.")]
Stock = Annotated[str | None, text("--stock", "N", "The cards left to draw. Default: 0.")]
Gone = Annotated[str | None, text("--gone", "CARDS", "Cards known to have left the game.")]
Seen = Annotated[str | None, text("--seen", "CARDS", "Cards in your hand that the others saw you take.")]
Turn = Annotated[str | None, text("--turn", "N", "The opening is 1. Default: estimated from the cards.")]
MySeat = Annotated[str | None, text("--seat", "N", "Your seat, which can decide who opens. Default: 1.")]
Anticlockwise = Annotated[bool, typer.Option("--anticlockwise", help="Play is reversed. --other still follows it.")]
Swap = Annotated[bool, typer.Option("--swap", help="Ask which cards go face up. The stock is then all the rest.")]
Opponents = Annotated[
    list[str] | None, text("--against", "SPEC", "Who plays the other seats; repeat it to name each. Default: master.")
]
Afterwards = Annotated[
    str | None, text("--afterwards", "SPEC", "Who plays your seat in imagined games. Default: master.")
]
Imagined = Annotated[str | None, text("--games", "N", "Imagined games for each move. Default: two seconds' worth.")]
Seats = Annotated[str | None, text("--players", "N", "Default: you and each --other.")]


@command(place=50)
def advise(
    game: Game,
    me: Me = None,
    other: Others = None,
    pile: Pile = None,
    stock: Stock = None,
    gone: Gone = None,
    seen: Seen = None,
    turn: Turn = None,
    seat: MySeat = None,
    anticlockwise: Anticlockwise = False,
    swap: Swap = False,
    against: Opponents = None,
    afterwards: Afterwards = None,
    by: By = None,
    players: Seats = None,
    decks: options.Decks = None,
    rules: options.Rules = None,
    preset: options.Preset = None,
    games: Imagined = None,
    seed: options.Seed = None,
    workers: options.Workers = None,
    strict: options.Strict = False,
    no_save: options.NeverSaves = False,
    as_json: options.Json = False,
) -> None:
    """What should I play here? Which cards go face up?

    Tries every legal move in imagined games, in which the cards that you cannot see are dealt afresh. Write ? for a
    card that you do not know, and ?5 for five.

    \b
    Example:
      cardsim advise shiesta --preset shithead --pile "5 8" --stock 4 \\
        --me "4 9 9 K / 2 10 A / ?3" --other "J Q ? / 5 6 8 / ?3"
    """
    call_api("advise", "game", locals())


Rivals = Annotated[
    list[str] | None,
    text("-s --strategy", "SPEC", "Repeatable: whom you face. The last fills the table. Default: master."),
]
TableSize = Annotated[str | None, text("--players", "N", "With you. Default: 4, or you and each of several -s.")]


@command(place=60)
def play(
    game: Game,
    strategies: Rivals = None,
    players: TableSize = None,
    decks: options.Decks = None,
    rules: options.Rules = None,
    preset: options.Preset = None,
    by: By = None,
    seed: options.Seed = None,
    workers: options.Workers = None,
    no_jit: options.NoJit = False,
    out: options.Out = None,
    no_save: options.NoSave = False,
    strict: options.Strict = False,
    as_json: options.Json = False,
) -> None:
    """Can I beat it?

    A game in the terminal. Type the cards to lay, such as 9 9, or pick up, hint, help or quit. Enter takes the move in
    brackets. If you stop, resume goes on from there.

    \b
    Example:
      cardsim play shiesta --preset shithead --players 3
    """
    call_api("play", "game", locals())


Source = Annotated[
    str | None,
    typer.Argument(
        metavar="[GAME|DIR]", help="A game, or a folder from play or run. Default: the latest.", show_default=False
    ),
]
Reviewed = Annotated[str | None, text("--games", "N", "The games to review. Default: 200.")]
Guesses = Annotated[
    str | None,
    text("--guesses", "N", "For each move; more find smaller mistakes. Default: set by work."),
]


@command(place=70)
def review(
    source: Source = None,
    strategies: options.Strategies = None,
    players: options.Players = None,
    decks: options.Decks = None,
    rules: options.Rules = None,
    preset: options.Preset = None,
    games: Reviewed = None,
    guesses: Guesses = None,
    afterwards: Afterwards = None,
    by: By = None,
    seed: options.Seed = None,
    workers: options.Workers = None,
    no_jit: options.NoJit = False,
    strict: options.Strict = False,
    no_save: options.NeverSaves = False,
    as_json: options.Json = False,
) -> None:
    """Where did I, or my strategy, go wrong?

    Judges your moves in a played game, or those of the first -s, by what the player could know at the time.

    \b
    Example:
      cardsim review shiesta -s saver -s tactician
    """
    call_api("review", "source", locals())
