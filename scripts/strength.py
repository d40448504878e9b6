"""How strong `master`, `planner` and a newly trained player are: one seat against a table of another strategy."""

import argparse
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import simulator
from simulator.errors import BadInput
from simulator.games import find_game
from simulator.reporting.words import format_interval, format_percent, share
from simulator.statistics.intervals import Estimate, wilson

SEED = 1
RIVALS = {
    "shiesta": ("random", "lowest", "highest", "priority", "saver", "tactician", "veteran", "search"),
    "abroasta": ("random", "lowest", "highest", "hoarder", "tactician", "veteran"),
}
FIRST_LOOK, LAST_LOOK = 150, 150 * 2**9  # games so far; each look doubles them
ERROR_OF_A_LOOK = 0.001
ODD_RULES = {"hand_size": 4, "wild": "5", "burn": "J", "attack": "9", "low": "none", "skip": "4", "equal": True}


@dataclass(frozen=True)
class Table:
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
        """The one that its players care about."""
        is_played_out = self.preset and find_game(self.game).presets[self.preset].rules.get("play_out")
        return "loss_rate" if is_played_out else "win_rate"

    def run(self, player: str, rival: str, games: int, seed: int = SEED) -> simulator.Result:
        rival = "search:goal=survive" if (rival, self.rate) == ("search", "loss_rate") else rival
        return simulator.run(**vars(self), strategies=[player, rival], games=games, seed=seed, quiet=True)


def row(table: Table, player: str, rival: str, games: int, name: str = "") -> str:
    result, rate = table.run(player, rival, games), table.rate
    own = result.document["entrants"][0]
    found = Estimate(own[rate], own[f"{rate}_low"], own[f"{rate}_high"])
    figure = f"{'wins' if rate == 'win_rate' else 'loses'} {format_percent(found)} ({format_interval(found, 100)})"
    rest = f"{share(result.unfinished, games)} | {games:,} | {result.timing['games_per_second']:,.0f}"
    return f"| {name or f'`{player}`'} | `{rival}` | {table} | {figure} | {rest} |"


def headlines() -> Iterator[str]:
    yield "| one | against | table | result | unfinished | games | games/s |"
    yield "| --- | --- | --- | --- | --: | --: | --: |"
    three = Table("shiesta", 3)
    yield row(three, "master", "saver", 200_000)
    for table in (three, Table("shiesta", 2), Table("shiesta", 4), Table("shiesta", 4, preset="shithead")):
        yield row(table, "master", "tactician", 200_000)
    yield row(three, "master", "search", 3_000)
    yield row(three, "search", "saver", 10_000)
    yield row(three, "search", "tactician", 10_000)
    for rival in ("master", "tactician", "saver"):
        yield row(three, "planner", rival, 3_000)
    for rival in ("highest", "tactician"):
        yield row(Table("abroasta", 4), "master", rival, 40_000)


def training() -> Iterator[str]:
    table = Table("shiesta", 3, rules=ODD_RULES)
    with tempfile.TemporaryDirectory() as scratch:
        trained = simulator.train(**vars(table), seed=SEED, out=Path(scratch, "run"), quiet=True)
        yield f"{ODD_RULES}: {trained.games:,} games of training in {trained.timing['seconds']:.0f} s"
        yield row(table, trained.model, "tactician", 100_000, "the new model")
    yield row(table, "master", "tactician", 100_000)


@dataclass
class Edge:
    """How far `master` is on the good side of par."""

    table: Table
    over_par: Estimate
    unfinished: float

    @property
    def is_shown(self) -> bool:
        return (self.over_par.low or 0) > 0


def edge(table: Table, rival: str) -> Edge:
    """Play until the edge is clear, either way."""
    games, total, unfinished = 0, 0.0, 0
    while True:
        more = games or FIRST_LOOK
        result = table.run("master", rival, more, seed=SEED + games)
        total += more * result.document["entrants"][0][table.rate]
        games, unfinished = games + more, unfinished + result.unfinished
        sign = 1 if table.rate == "win_rate" else -1
        value, *ends = (
            sign * ((end or 0) - 1 / table.players) for end in wilson(total / games, games, ERROR_OF_A_LOOK)
        )
        if min(ends) > 0 or max(ends) < 0 or games >= LAST_LOOK:
            return Edge(table, Estimate(value, min(ends), max(ends)), unfinished / games)


def _edges(game: str, rival: str) -> Iterator[Edge]:
    tables = [Table(game, players, decks) for players in range(2, 7) for decks in (1, 2, 3)]
    presets = [name for name, preset in find_game(game).presets.items() if preset.rules]
    for table in tables + [Table(game, players, preset=name) for name in presets for players in (2, 4, 6)]:
        try:
            yield edge(table, rival)
        except BadInput:  # too few cards for so many players
            continue


def everywhere() -> Iterator[str]:
    yield "| game | against | tables | above par | most unfinished | not shown to be above par |"
    yield "| --- | --- | --: | --: | --: | --- |"
    for game, rivals in RIVALS.items():
        for rival in rivals:
            edges = list(_edges(game, rival))
            open_ones = [f"{each.table}: {format_interval(each.over_par, 100)}" for each in edges if not each.is_shown]
            counts = f"{len(edges)} | {len(edges) - len(open_ones)} | {max(each.unfinished for each in edges):.1%}"
            yield f"| {game.title()} | `{rival}` | {counts} | {'; '.join(open_ones)} |"


PARTS = {each.__name__: each for each in (headlines, everywhere, training)}


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/strength", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, metavar="PART", help=", ".join(PARTS))
    for part in parser.parse_args().only:
        for line in PARTS[part]():
            print(line, flush=True)
        print()


if __name__ == "__main__":
    main()
