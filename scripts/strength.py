"""Measure the strength of the learned players, in one seat against a table of another strategy."""

import argparse
import contextlib
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import simulator
from simulator.errors import BadInput
from simulator.games import find_game
from simulator.games.table_config import make_config
from simulator.learning.feature_buffer import WIDTH
from simulator.learning.weights import initial_weights, quantise
from simulator.reporting.words import format_interval, format_percent, share
from simulator.statistics.intervals import Estimate, wilson

SEED = 1
OPPONENTS = {
    "shiesta": ("random", "lowest", "highest", "priority", "saver", "tactician", "veteran", "search"),
    "abroasta": ("random", "lowest", "highest", "hoarder", "tactician", "veteran"),
}
FIRST_LOOK, LAST_LOOK = 150, 150 * 2**9  # games so far; each look doubles them
ALPHA_PER_LOOK = 0.001
UNSEEN_RULES = {"hand_size": 4, "wild": "5", "burn": "J", "attack": "9", "low": "none", "skip": "4", "equal": True}
HELD_OUT_SEED = 303  # no network of this seed had a part in training or tuning a bundled one
LENGTH_GAMES, SPEED_GAMES = 2_000, 5_000
SEARCHER = "champion:rollouts=8,turns=3,mixed=false"  # its imagined opponents play by `champion`'s own network


@dataclass(frozen=True)
class Table:
    """A game's players, decks and rules."""

    game: str
    players: int
    decks: int | None = None
    preset: str | None = None
    rules: dict[str, Any] = field(default_factory=dict)

    def __str__(self) -> str:
        decks = f"{self.decks} deck{'s' * (self.decks > 1)}" if self.decks else ""
        preset = f"`{self.preset}`" if self.preset else ""
        return ", ".join(filter(None, [self.game.title(), preset, f"{self.players} players", decks]))

    @property
    def rate(self) -> str:
        """The rate that counts here: the loss rate if games are played out, or else the win rate."""
        is_played_out = self.preset and find_game(self.game).presets[self.preset].rules.get("play_out")
        return "loss_rate" if is_played_out else "win_rate"

    def run(self, player: str, opponent: str, games: int, seed: int = SEED, **options: Any) -> simulator.Result:
        """Return the result of `player` in one seat against `opponent` in all others."""
        opponent = "search:goal=survive" if (opponent, self.rate) == ("search", "loss_rate") else opponent
        strategies = [player, opponent]
        return simulator.run(**vars(self), strategies=strategies, games=games, seed=seed, quiet=True, **options)


def row(table: Table, player: str, opponent: str, games: int, name: str = "", opponents_name: str = "") -> str:
    """Play a matchup, and return its row of a Markdown table."""
    result, rate = table.run(player, opponent, games), table.rate
    own = result.document["entrants"][0]
    found = Estimate(own[rate], own[f"{rate}_low"], own[f"{rate}_high"])
    figure = f"{'wins' if rate == 'win_rate' else 'loses'} {format_percent(found)} ({format_interval(found, 100)})"
    rest = f"{share(result.unfinished, games)} | {games:,} | {result.timing['games_per_second']:,.0f}"
    return f"| {name or f'`{player}`'} | {opponents_name or f'`{opponent}`'} | {table} | {figure} | {rest} |"


HEADING = (
    "| one | against | table | result | unfinished | games | games/s |\n| --- | --- | --- | --- | --: | --: | --: |"
)


def headlines() -> Iterator[str]:
    """Yield a Markdown table of the main matchups."""
    yield HEADING
    three = Table("shiesta", 3)
    yield row(three, "master", "saver", 200_000)
    for table in (three, Table("shiesta", 2), Table("shiesta", 4), Table("shiesta", 4, preset="shithead")):
        yield row(table, "master", "tactician", 200_000)
    yield row(three, "master", "search", 3_000)
    yield row(three, "search", "saver", 10_000)
    yield row(three, "search", "tactician", 10_000)
    for opponent in ("master", "tactician", "saver"):
        yield row(three, "planner", opponent, 3_000)
    for opponent in ("highest", "tactician"):
        yield row(Table("abroasta", 4), "master", opponent, 40_000)


def training() -> Iterator[str]:
    """Train a player on rules that `master` never saw, and yield the results of both."""
    table = Table("shiesta", 3, rules=UNSEEN_RULES)
    with tempfile.TemporaryDirectory() as scratch:
        trained = simulator.train(**vars(table), seed=SEED, out=Path(scratch, "run"), quiet=True)
        yield f"{UNSEEN_RULES}: {trained.games:,} games of training in {trained.timing['seconds']:.0f} s"
        yield row(table, trained.model, "tactician", 100_000, "the new model")
    yield row(table, "master", "tactician", 100_000)


def trained(name: str, table: Table, **options: Any) -> str:
    """Return the file of a network that `train` makes with these options, unless the current folder has it."""
    model = Path(name, "model.npz")
    if not model.exists():
        simulator.train(**vars(table), seed=HELD_OUT_SEED, out=model.parent, quiet=True, **options)
    return str(model)


def narrow_start() -> Path:
    """Return the file of an untrained network of half `master`'s width."""
    game, path = find_game("shiesta"), Path("narrow.npz")
    weights = quantise(initial_weights(game.features.rows, HELD_OUT_SEED, WIDTH // 2))
    path.write_bytes(game.features.model(make_config(game, 3, None, {}), "win", 0, weights).to_bytes())
    return path


def champion() -> Iterator[str]:
    """Yield a Markdown table of `champion` and `master` against built-in players, and networks that neither has met."""
    yield HEADING
    three, shithead = Table("shiesta", 3), Table("shiesta", 4, preset="shithead")
    for table, opponent, games in (
        (three, "master", 6_000),
        (Table("shiesta", 2), "master", 3_000),
        (three, "tactician", 20_000),
        (Table("shiesta", 4), "veteran", 20_000),
        (shithead, "tactician", 20_000),
    ):
        yield row(table, "champion", opponent, games)
    narrow = {"start": narrow_start(), "games": 500_000, "time_cost": 0.004}
    for table, name, options in (
        (three, "default", {}),
        (three, "narrow", narrow),
        (shithead, "narrow", narrow),
        (shithead, "fine-tuned", {"start": "master", "games": 100_000}),
    ):
        held_out = trained(f"{name}-{table.players}", table, **options)
        for player in ("champion", "master"):
            yield row(table, player, held_out, 6_000, opponents_name=f"a {name} network")


def lengths() -> Iterator[str]:
    """Yield a Markdown table of the mean turns at a table of `champion`, with the share of unfinished games."""
    yield "| rules | 2 players | 3 | 4 | 5 |"
    yield "| --- | --: | --: | --: | --: |"
    for preset in (None, *find_game("shiesta").presets):
        tables = (Table("shiesta", players, preset=preset) for players in range(2, 6))
        results = (table.run("champion", "champion", LENGTH_GAMES) for table in tables)
        cells = (f"{each.mean_length:.0f} ({share(each.unfinished, LENGTH_GAMES)})" for each in results)
        yield f"| {preset or 'published'} | {' | '.join(cells)} |"


def speed() -> Iterator[str]:
    """Yield a Markdown table of the games for each second of processor time, with one seat of three."""
    yield "| against | `champion` | `master` |"
    yield "| --- | --: | --: |"
    for opponent in ("saver", "tactician", "veteran", "master"):
        cells = (f"{_games_per_second(player, opponent):,.0f}" for player in ("champion", "master"))
        yield f"| `{opponent}` | {' | '.join(cells)} |"


def _games_per_second(player: str, opponent: str) -> float:
    table = Table("shiesta", 3)
    table.run(player, opponent, 3, workers=1)  # compiles, or loads the code
    start = time.process_time()
    table.run(player, opponent, SPEED_GAMES, workers=1)
    return SPEED_GAMES / (time.process_time() - start)


def exploitability() -> Iterator[str]:
    """Yield a Markdown table of several attackers against `champion`. The best gives a lower bound on what it risks."""
    yield HEADING
    table = Table("shiesta", 3)
    attacker = trained("attacker", table, start="champion", against="champion:rollouts=0", games=150_000)
    yield row(table, attacker, "champion", 3_000, "a network trained against it")
    for attacker, games in ((SEARCHER, 2_000), ("planner", 1_000), ("master", 3_000)):
        yield row(table, attacker, "champion", games)


@dataclass
class Edge:
    """The margin by which `master` does better than par at a table, and the share of unfinished games."""

    table: Table
    over_par: Estimate
    unfinished: float

    @property
    def is_significant(self) -> bool:
        """Whether the whole interval is better than par."""
        return (self.over_par.low or 0) > 0


def edge(table: Table, opponent: str) -> Edge:
    """Return `master`'s edge over an opponent, doubling the games up to LAST_LOOK until its sign is clear."""
    games, total, unfinished = 0, 0.0, 0
    while True:
        more = games or FIRST_LOOK
        result = table.run("master", opponent, more, seed=SEED + games)
        total += more * result.document["entrants"][0][table.rate]
        games, unfinished = games + more, unfinished + result.unfinished
        sign = 1 if table.rate == "win_rate" else -1
        value, *ends = (sign * ((end or 0) - 1 / table.players) for end in wilson(total / games, games, ALPHA_PER_LOOK))
        if min(ends) > 0 or max(ends) < 0 or games >= LAST_LOOK:
            return Edge(table, Estimate(value, min(ends), max(ends)), unfinished / games)


def _edges(game: str, opponent: str) -> Iterator[Edge]:
    tables = [Table(game, players, decks) for players in range(2, 7) for decks in (1, 2, 3)]
    presets = [name for name, preset in find_game(game).presets.items() if preset.rules]
    for table in tables + [Table(game, players, preset=name) for name in presets for players in (2, 4, 6)]:
        try:
            yield edge(table, opponent)
        except BadInput:  # too few cards for so many players
            continue


def everywhere() -> Iterator[str]:
    """Yield a Markdown table of where `master` beats each opponent, over players, decks and presets."""
    yield "| game | against | tables | above par | most unfinished | not shown to be above par |"
    yield "| --- | --- | --: | --: | --: | --- |"
    for game, opponents in OPPONENTS.items():
        for opponent in opponents:
            edges = list(_edges(game, opponent))
            undecided = [
                f"{each.table}: {format_interval(each.over_par, 100)}" for each in edges if not each.is_significant
            ]
            counts = f"{len(edges)} | {len(edges) - len(undecided)} | {max(each.unfinished for each in edges):.1%}"
            yield f"| {game.title()} | `{opponent}` | {counts} | {'; '.join(undecided)} |"


PARTS = {each.__name__: each for each in (headlines, everywhere, training, champion, lengths, speed, exploitability)}


def main() -> None:
    """Print the chosen parts."""
    parser = argparse.ArgumentParser(prog="scripts/strength", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--models", type=Path, metavar="DIR", help="Keep the held-out networks here, for next time.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        (folder := arguments.models or Path(scratch)).mkdir(parents=True, exist_ok=True)
        with contextlib.chdir(folder):
            for part in arguments.only:
                for line in PARTS[part]():
                    print(line, flush=True)
                print()


if __name__ == "__main__":
    main()
