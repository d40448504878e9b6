"""The options that several commands have. Those that depend on the game are checked later, by `Setup.read`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from simulator.commands.common.command import CommandOption, Options, Scope, argument, option, reworded, switch
from simulator.errors import BadInput, quoted
from simulator.inputs.options import BY, SEED, Whole
from simulator.inputs.text import MAX_GAMES, as_list, exact_number, normalised, read_games
from simulator.reporting.cells import By

if TYPE_CHECKING:
    from simulator.strategies.strategy import Strategy  # noqa: F401 - the types below name it in strings

Number = int | float | str | None
Series = Number | Iterable[int | str]
Pairs = Mapping[str, Any] | Sequence[str] | None

# The types of fields, each as what may be given and what it becomes.
Switch = CommandOption[bool | None, bool]
Text = CommandOption[str | None, str | None]
Count = CommandOption[Number, int | None]
Location = CommandOption[str | Path | None, str | Path | None]
Spec = CommandOption["str | Path | Strategy | None", "str | Path | Strategy | None"]
Specs = CommandOption["str | Path | Strategy | Iterable[str | Path | Strategy] | None", object]

SMALLEST_FRACTION = 1e-9


def check_games(name: str, given: object) -> int:
    """Return a number of games, which may be written as 250k or 1M."""
    return read_games(given)


def check_list(name: str, given: object) -> Sequence[object]:
    """Return one value or several as a tuple."""
    return tuple(as_list(given))


def check_fraction(name: str, given: object) -> float:
    """Return a number between 0 and 1, which may be written as a percentage."""
    number = exact_number(normalised(given).removesuffix("%"))
    fraction = None if number is None else float(number / 100 if normalised(given).endswith("%") else number)
    if fraction is None or not SMALLEST_FRACTION <= fraction < 1:
        raise BadInput(
            f"{name} cannot be {quoted(given)}: it must be a fraction above 0 (at least 1e-9) and below 1, "
            "such as 0.005 for half a point."
        )
    return fraction


def read_number(name: str, given: object, most: int = 2 * MAX_GAMES) -> int:
    """Return the number of a game, a deal, a cell or a round, which counts from 1 and defaults to 1."""
    return 1 if given is None else Whole(low=1, high=most, default=1).read(name, given)


def strategies_option(help: str) -> Any:
    """Declare `-s`, which Python calls `strategies`."""
    return option("SPEC", help, flags=("-s", "--strategy"), is_repeatable=True, alias="strategy")


def objects_option() -> Any:
    """Declare the Python objects that a stored run needs again, since they came from no file."""
    help = "The run's strategies that were given as Python objects."
    return option("SPEC", help, check_list, default=(), scope=Scope.SUBJECT, flags=())


SPECS_HELP = "Repeatable. A strategy: name, file.py, file.py:name or model.npz. Add parameters as :key=value,..."


@dataclass
class GameArgument(Options):
    """The game that a command plays."""

    game: CommandOption[str, str] = argument(
        "GAME", "A name that `cardsim strategies` lists, or the FILE.py of a game of your own."
    )


@dataclass
class FolderArgument(Options):
    """The stored run that a command reads."""

    folder: Location = argument("DIR", "A run's folder. Default: the latest run.", is_required=False)


@dataclass(kw_only=True)
class TableOptions(Options):
    """The options that make up a table config."""

    players: CommandOption[Series, Series] = option("N", "The number of players, 2 to 64. Default: 4.")
    decks: CommandOption[Series, Series] = option(
        "N", "The number of decks, 1 to 16. Default: as the game's rules say."
    )
    rules: CommandOption[Pairs, Pairs] = option(
        "KEY=VALUE",
        "Repeatable. A rule option and its value. `cardsim rules GAME` lists them.",
        flags=("--rule",),
        is_repeatable=True,
        alias="rule",
    )
    preset: Location = option(
        "NAME", "Start from this named set of rules, or from a FILE.toml. Single rules override it."
    )


PLAYERS_BY_LINEUP = "The number of players, 2 to 64. Default: the number of -s if there are several, or else 4."


@dataclass(kw_only=True)
class StrictOption(Options):
    """Whether a fallback to plain Python is an error."""

    strict: Switch = switch(
        "Refuse a strategy that cannot be compiled, instead of running it slowly.", scope=Scope.LOCAL
    )


@dataclass(kw_only=True)
class NoJitOption(Options):
    """Whether users' strategies are left uncompiled."""

    no_jit: Switch = switch("Run your strategies as plain Python, to debug them.", scope=Scope.LOCAL)


@dataclass(kw_only=True)
class KeepGamesOption(Options):
    """Whether each game is stored."""

    keep_games: Switch = switch("Also store a row for each game, as Parquet.", scope=Scope.LOCAL)
    keep_deals: Switch = switch("As --keep-games, with the cards that each seat was dealt.", scope=Scope.LOCAL)

    def __post_init__(self) -> None:
        super().__post_init__()
        self.keep_games = self.keep_games or self.keep_deals


@dataclass(kw_only=True)
class QuietOption(Options):
    """Whether standard error is left alone."""

    quiet: Switch = switch("Show no notices and no progress bar.", scope=Scope.EXECUTION, flags=())


@dataclass(kw_only=True)
class ThreadOptions(QuietOption):
    """The arguments of an Executor that plays on this machine."""

    workers: CommandOption[Number, Number] = option(
        "N", "The number of parallel workers. Default: one for each available core.", scope=Scope.EXECUTION
    )


@dataclass(kw_only=True)
class ExecutorOptions(ThreadOptions):
    """The arguments of an Executor that may also play on a cluster."""

    scheduler: Text = option(
        "ADDRESS", "Play on a Dask cluster. `local` starts one on this machine.", scope=Scope.EXECUTION
    )
    chunk_size: CommandOption[Number, Number] = option(
        "N", "The games in each task. It changes no result. Default: chosen by timing.", scope=Scope.EXECUTION
    )


@dataclass(kw_only=True)
class OutputOptions(Options):
    """Where a result is saved."""

    out: Location = option(
        "DIR", "Where to save. Default: a new folder under results/runs; from Python, nowhere.", scope=Scope.OUTPUT
    )
    no_save: Switch = switch("Save nothing.", scope=Scope.OUTPUT)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.no_save and self.out is not None:
            raise BadInput("--out and --no-save contradict each other. Give only one of them.")


@dataclass(kw_only=True)
class SetupOptions(StrictOption, TableOptions):
    """What `Setup.read` takes, apart from the game and the strategies."""

    seed: Count = option("N", "The random seed. Default: a new one, which is printed and stored.", SEED.read)


@dataclass(kw_only=True)
class ExperimentOptions(OutputOptions, ThreadOptions, NoJitOption, SetupOptions, GameArgument):
    """The options of every command that plays one game and can store its result."""


@dataclass
class GridOptions(ExecutorOptions, KeepGamesOption, ExperimentOptions):
    """The options of a command that plays a fixed line-up in each cell."""

    strategies: Specs = strategies_option(SPECS_HELP)
    _: KW_ONLY
    games: Count = option(
        "N", "The number of games, such as 5000, 250k or 1M. Default: the game's usual number.", check_games
    )

    @property
    def stops_early(self) -> bool:
        """Whether `games` is only a cap."""
        return False

    @classmethod
    def ignored_defaults(cls, given: Mapping[str, Any]) -> list[str]:
        """Return the options for which a study's defaults are not passed on, beside these options."""
        return []


@dataclass(kw_only=True)
class RateOptions(GridOptions):
    """The options of a command that estimates each strategy's win and loss rates."""

    by: CommandOption[str | None, By] = option(
        "win|loss", "Judge by the win rate (default) or by the loss rate.", BY.read, default=BY.default
    )
    precision: CommandOption[Number, float | None] = option(
        "X",
        "Stop once every win rate is known to within X, such as 0.005. --games is then the maximum.",
        check_fraction,
    )
    events: Switch = switch("Also count what happens in a game, such as pick-ups.")
    until_decided: Switch = switch("Stop once every pair of strategies has a verdict. --games is then the maximum.")

    @property
    def stops_early(self) -> bool:
        return self.precision is not None or self.until_decided

    @classmethod
    def ignored_defaults(cls, given: Mapping[str, Any]) -> list[str]:
        """Return `until_decided`, whose default is for a study's comparisons alone."""
        return ["until_decided"]


@dataclass(kw_only=True)
class AxisOptions(GridOptions):
    """The options of a command that has a cell for each combination of its axes' values."""

    players: CommandOption[Series, Series] = reworded(
        TableOptions, "players", "The number of players, or an axis such as 3..5."
    )
    decks: CommandOption[Series, Series] = reworded(
        TableOptions, "decks", "The number of decks, or an axis such as 1,2,4."
    )
    vary: CommandOption[Pairs, Pairs] = option(
        "KEY=A,B",
        "Repeatable. An axis: a rule, a trait, preset, or N.KEY for a parameter of the Nth -s.",
        is_repeatable=True,
    )
    network: Text = option(
        "NAME", "The expert's network: the `same` in all cells, one chosen `by_table`, or the one called NAME."
    )


@dataclass(kw_only=True)
class EvaluatorOptions(ThreadOptions, SetupOptions):
    """The options of a command that evaluates moves by rollouts."""

    by: CommandOption[str | None, By | None] = option(
        "win|loss", "Judge by wins or by losses. Default: loss where play goes on to a last player, else win.", BY.read
    )


AFTERWARDS_HELP = "Who plays your seat in imagined games. Default: the game's expert."
