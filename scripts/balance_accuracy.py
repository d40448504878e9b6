"""Measure, over many seeds, how often `balance` finds a table that long independent runs bear out, and at what cost."""

import argparse
import itertools
import math
import time
from dataclasses import dataclass
from functools import cache
from statistics import mean
from typing import Any

import simulator

TRUTH_SEED = 10**12  # apart from the seeds that are tried
PLAYERS, USUAL, EXPERT = 4, "saver", "tactician"
_ERRORS = 3.5  # a table leaves the long grid once it is this many standard errors from mattering

Table = tuple[tuple[str, Any], ...]


@dataclass(frozen=True)
class Case:
    """A designer's question in Shiesta: the most skill, at a length in a range and with fair enough seats."""

    axes: dict[str, list[Any]]
    lengths: tuple[float, float]
    seat_advantage: float
    margin: float | None  # None is the default
    sizes: tuple[int, ...]  # the games of each table in each stage of the long grid

    @property
    def tables(self) -> list[Table]:
        """Every table along its axes."""
        return [tuple(zip(self.axes, values, strict=True)) for values in itertools.product(*self.axes.values())]


LARGE = Case(
    {
        "equal": [True, False],
        "attack": ["3", "none"],
        "burn_again": [True, False],
        "hand_size": [3, 4, 5],
        "table_size": [1, 2, 3],
        "low": ["7", "9", "none"],
    },
    (45, 55),
    0.05,
    None,
    (2_000, 16_000, 64_000, 250_000, 1_000_000),
)


@cache
def played(table: Table, strategies: tuple[str, ...], games: int) -> dict[str, float]:
    """Return the figures of a plain `run`, which shares no code with the race."""
    options = {"players": PLAYERS, "games": games, "seed": TRUTH_SEED, "workers": 1, "quiet": True}
    run = simulator.run("shiesta", list(strategies), rules=dict(table), **options).document
    seats = [seat["win_rate"] for seat in run["seats"]]
    return {
        "length": run["mean_length"],
        "length_error": (run["mean_length_high"] - run["mean_length"]) / 1.96,
        "seat_advantage": max(seats) - min(seats),
        "skill": run["entrants"][0]["win_rate"] - 1 / PLAYERS,
    }


def meets(case: Case, table: Table, games: int, errors: float = 0.0) -> bool:
    """Return whether a table meets the requirements, with each widened by so many standard errors."""
    figures, (low, high) = played(table, (USUAL,), games), case.lengths
    slack, gap = errors * figures["length_error"], case.seat_advantage + errors * math.sqrt(2 / PLAYERS / games)
    return low - slack <= figures["length"] <= high + slack and figures["seat_advantage"] <= gap


def skill(table: Table, games: int) -> float:
    """Return the expert's edge at a table."""
    return played(table, (EXPERT, USUAL), games)["skill"]


def true_best(case: Case) -> Table:
    """Return the best table by a full grid, whose later stages leave out the tables that are far from mattering."""
    tables = case.tables
    for games in case.sizes[:-1]:
        tables = [table for table in tables if meets(case, table, games, _ERRORS)]
        bar = max((skill(table, games) for table in tables if meets(case, table, games, -1)), default=-1)
        tables = [table for table in tables if skill(table, games) >= bar - _ERRORS * math.sqrt(0.4 / games)]
    longest = case.sizes[-1]
    return next(each for each in sorted(tables, key=lambda each: -skill(each, longest)) if meets(case, each, longest))


def balanced(case: Case, seed: int) -> dict[str, Any]:
    """Return the document of one balance, with the processor's seconds as `cpu`."""
    required = {"length": case.lengths, "seat_advantage": (None, case.seat_advantage)}
    options = {"expert": EXPERT, "margin": case.margin, "seed": seed, "workers": 1, "quiet": True}
    started = time.process_time()
    result = simulator.balance("shiesta", USUAL, vary=case.axes, require=required, maximize="skill", **options)
    return result.document | {"cpu": time.process_time() - started}


def judged(case: Case, document: dict[str, Any]) -> dict[str, float]:
    """Return how a balance's answer holds up in the long runs, and its games as a share of a full grid's.

    That grid gives every table the games behind the winner's figures, and so has intervals no narrower.
    """
    first, longest = document["candidates"][0], case.sizes[-1]
    table, stated, most = tuple(first["at"].items()), first["measures"]["skill"], skill(true_best(case), longest)
    has_best, regret = document["best"] is not None, most - skill(table, longest)
    grid = len(case.tables) * (first["sample_games"] + first["expert_games"])
    return {
        "meets": has_best and meets(case, table, longest),
        "covers": has_best and stated["low"] <= most <= stated["high"],
        "bounded": has_best and regret <= document["regret_bound"],
        "decided": document["stopped"] == "decided",
        "regret": regret,
        "half_width": stated["high"] - stated["value"],
        "games": document["games"],
        "grid": grid,
        "share": document["games"] / grid,
        "cpu": document["cpu"],
    }


def main() -> None:
    """Print each seed's figures, and their means and maxima."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    rows = []
    for seed in range(1, parser.parse_args().seeds + 1):
        rows.append(judged(LARGE, balanced(LARGE, seed)))
        print(f"seed {seed}:", ", ".join(f"{name} {value:.4g}" for name, value in rows[-1].items()), flush=True)
    best = true_best(LARGE)
    print(f"true best: {dict(best)}, skill {skill(best, LARGE.sizes[-1]):.4f}")
    for name in rows[0]:
        print(f"{name}: mean {mean(row[name] for row in rows):.4g}, most {max(row[name] for row in rows):.4g}")


if __name__ == "__main__":
    main()
