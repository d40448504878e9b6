"""Measure how often all the intervals of `effect` cover the figures of one very long run, over many seeds."""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import mean
from typing import Any

import simulator
from simulator.reporting.documents import Json as Document

TRUTH_SEED = 10**12  # apart from the seeds that are tried


@dataclass(frozen=True)
class Case:
    """An `effect` experiment, with its games for each cell."""

    name: str
    game: str
    options: dict[str, Any]
    games: int
    is_fair: bool = False  # by symmetry, no seat has any advantage
    precision: float | None = None  # `games` is then the cap


CASES = [
    Case("Shithead, `burn_again`", "shiesta", {"preset": "shithead", "vary": {"burn_again": [True, False]}}, 1000),
    Case(
        "Shiesta, a fair table, `equal`",
        "shiesta",
        {"rules": {"starter": "lowest", "starter_tie": "lot"}, "vary": {"equal": [False, True]}},
        500,
        is_fair=True,
    ),
    Case(
        "Shiesta, three `highest`, of whose games a third loop, `max_turns`",
        "shiesta",
        {"strategies": "highest", "players": 3, "vary": {"max_turns": [300, 400]}},
        500,
    ),
    Case("Abroasta, a fair table, 1 to 3 decks", "abroasta", {"decks": "1..3"}, 200, is_fair=True),
    Case("Shiesta, 1 or 2 decks, `--precision 0.1`", "shiesta", {"decks": "1,2"}, 10_000, precision=0.1),
]


def play(case: Case, games: int, seed: int, precision: float | None = None) -> Document:
    """Return the document of the case's experiment at this size and seed."""
    size = {"games": games, "precision": precision}
    return simulator.effect(case.game, expert="tactician", seed=seed, quiet=True, **size, **case.options).document


def true_figures(case: Case, games: int) -> list[dict[str, float]]:
    """Return each cell's measures from a long run, which stand for the true values."""
    cells = play(case, games, TRUTH_SEED)["cells"]
    known = {"seat_advantage": 0.0} if case.is_fair else {}
    return [{name: figure["value"] for name, figure in cell["measures"].items()} | known for cell in cells]


def hits(document: Document, truth: list[dict[str, float]]) -> Iterator[bool]:
    """Yield whether each interval, of a cell or of an effect, covers its true value."""
    changes = document["effects"]
    for cell, true in zip(document["cells"], truth, strict=True):
        yield from (figure["low"] <= true[name] <= figure["high"] for name, figure in cell["measures"].items())
        for change in (each for each in changes if each["at"] == cell["at"] and each["low"] is not None):
            yield change["low"] <= true[change["measure"]] - truth[0][change["measure"]] <= change["high"]


def coverage(case: Case, seeds: int, longer: int) -> float:
    """Return the share of seeds in which all intervals cover the figures of a run `longer` times as long."""
    truth = true_figures(case, longer * case.games)
    return mean(all(hits(play(case, case.games, seed, case.precision), truth)) for seed in range(seeds))


def main() -> None:
    """Print the coverage of each case as a Markdown table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=500)
    parser.add_argument("--longer", type=int, default=1000, help="how many times as long the long run is")
    arguments = parser.parse_args()
    print("| case | games a cell | all cover |\n| --- | --: | --: |")
    for case in CASES:
        print(f"| {case.name} | {case.games:,} | {coverage(case, arguments.seeds, arguments.longer):.1%} |", flush=True)


if __name__ == "__main__":
    main()
