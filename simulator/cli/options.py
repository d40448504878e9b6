"""The options that commands share. Values stay text, since the API reads them and words the errors."""

from typing import Annotated, Any

import typer


def text(name: str, metavar: str, meaning: str) -> Any:
    return typer.Option(*name.split(), metavar=metavar, help=meaning, show_default=False)


def _games() -> list[str]:
    from simulator.games import game_names

    return game_names()


Game = Annotated[str, typer.Argument(metavar="GAME", help="shiesta or abroasta.", autocompletion=_games)]
Folder = Annotated[
    str | None, typer.Argument(metavar="[DIR]", help="A run's folder. Default: the latest run.", show_default=False)
]

Strategies = Annotated[
    list[str] | None,
    text("-s --strategy", "SPEC", "Repeatable: name, name:key=value,..., file.py or file.py:name."),
]
Players = Annotated[str | None, text("--players", "N", "Table size, 2 to 64. Default: the number of -s, or 4.")]
FourPlayers = Annotated[str | None, text("--players", "N", "Table size, 2 to 64. Default: 4.")]
Decks = Annotated[str | None, text("--decks", "N", "1 to 16. Default: by the rules.")]
Rules = Annotated[list[str] | None, text("--rule", "KEY=VALUE", "Repeatable. `cardsim rules GAME` lists them.")]
Preset = Annotated[str | None, text("--preset", "NAME", "A named set of rules, or a FILE.toml. --rule overrides it.")]
Games = Annotated[str | None, text("--games", "N", "Such as 5000, 250k or 1M. Default: the game's usual number.")]
Seed = Annotated[str | None, text("--seed", "N", "Default: drawn at random, printed and stored.")]
Precision = Annotated[
    str | None, text("--precision", "X", "Stop once every win rate is known to within X. --games is then the cap.")
]

By = Annotated[str | None, text("--by", "win|loss", "Judge by the win rate (default) or by the loss rate.")]
Margin = Annotated[str | None, text("--margin", "X", "A pair within this is even. Default: 0.005.")]
UntilDecided = Annotated[
    bool, typer.Option("--until-decided", help="Stop once no pair is undecided. --games is then the cap.")
]
Matchups = Annotated[bool, typer.Option("--matchups", help="Also play each strategy against a table of each other.")]
Events = Annotated[bool, typer.Option("--events", help="Also count what happens in a game, such as pick-ups.")]

PlayersAxis = Annotated[str | None, text("--players", "N", "One table size, or an axis such as 3..5.")]
DecksAxis = Annotated[str | None, text("--decks", "N", "One deck count, or an axis such as 1,2,4.")]
Vary = Annotated[
    list[str] | None,
    text("--vary", "KEY=A,B", "Repeatable. An axis: a rule, a trait, preset, or N.KEY for a parameter of the Nth -s."),
]
CellGames = Annotated[str | None, text("--games", "N", "For each cell. Default: a tenth of the game's usual number.")]
Network = Annotated[
    str | None,
    text(
        "--network", "NAME", "Whether master keeps the `same` network in all cells, chooses `by_table`, or uses NAME."
    ),
]
Compare = Annotated[bool, typer.Option("--compare", help="Make each cell a comparison, not a run.")]

Against = Annotated[str | None, text("--against", "SPEC", "Who fills the other seats. Default: the best baseline.")]
Budget = Annotated[str | None, text("--games", "N", "The whole budget. Default: ten times the game's usual number.")]
BatchGames = Annotated[str | None, text("--games", "N", "For every experiment, in place of the file's.")]
BatchSeed = Annotated[str | None, text("--seed", "N", "For every experiment, in place of the file's.")]

Number = Annotated[str | None, text("--game", "K", "The game's number. Default: 1.")]
Deal = Annotated[str | None, text("--deal", "D", "Play this deal with the -s seated in the order given.")]
Cell = Annotated[str | None, text("--cell", "N", "The cell of a stored sweep. Default: 1.")]
Round = Annotated[str | None, text("--round", "N", "Show this round in full, in a game that has rounds.")]
ImageFormat = Annotated[str, text("--format", "png|svg", "Default: png.")]

Workers = Annotated[str | None, text("--workers", "N", "Default: the cores that this process may use.")]
Scheduler = Annotated[str | None, text("--scheduler", "ADDRESS", "Play on a Dask cluster. `local` starts one here.")]
ChunkSize = Annotated[str | None, text("--chunk-size", "N", "Games in each task. Default: set by timing them.")]
Strict = Annotated[
    bool, typer.Option("--strict", help="Refuse a strategy that cannot be compiled, instead of running it slowly.")
]
NoJit = Annotated[bool, typer.Option("--no-jit", help="Run your strategies as plain Python, to debug them.")]
KeepGames = Annotated[bool, typer.Option("--keep-games", help="Also store a row for each game, as Parquet.")]
Out = Annotated[str | None, text("--out", "DIR", "Where to save. Default: a new folder under results/runs.")]
NoSave = Annotated[bool, typer.Option("--no-save", help="Save nothing.")]
NeverSaves = Annotated[bool, typer.Option("--no-save", hidden=True)]  # so that a script can give it to any command
Json = Annotated[bool, typer.Option("--json", help="Print one JSON document, and nothing else.")]
