"""Searching a space that is too large to list, by SciPy's differential evolution, for the tables that are to race."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from simulator.commands.balance.space import Space, Table
from simulator.statistics.criteria import Criteria
from simulator.statistics.intervals import ALPHA
from simulator.statistics.racing import Candidate, Measuring, Request

POPULATION, GENERATIONS = 32, 20
MOST_VISITED = POPULATION * (GENERATIONS + 1)
MOST_FOUND = 100  # the best so many are passed on

_FAILING = 1e9  # the least cost of a table that fails a requirement; no objective comes near it
_UNPLAYABLE = 1e18


def promising_tables(
    space: Space, criteria: Criteria, measure: Measuring, deals: Mapping[str, int]
) -> tuple[list[Table], int]:
    """Return the best tables that the search met, and the games that it spent. `deals` are each table's, by sample.

    Its figures only steer it, so they need no error control: the race measures its tables anew.
    """
    from scipy.optimize import differential_evolution  # its import takes half a second

    visited: dict[Table, Candidate] = {}

    def cost_of(table: Table) -> float:
        if not (candidate := visited.get(table)):
            return _UNPLAYABLE
        if candidate.verdict == "fails":
            return min(_UNPLAYABLE, _FAILING * (1 + candidate.shortfall(criteria)))
        return -candidate.score

    def costs_of(points: np.ndarray) -> Sequence[float]:
        tables = [space.table_at(point) for point in points.T]
        new = [Candidate(each) for each in dict.fromkeys(tables) if each not in visited and space.cells_at(each)]
        visited.update({each.table: each for each in new})
        for sample, count in deals.items():
            new = [each for each in new if each.verdict != "fails"]
            looks = measure([Request(each.table, sample, count, ALPHA) for each in new])
            for candidate, look in zip(new, looks, strict=True):
                candidate.add(sample, count, look, criteria)
        return [cost_of(table) for table in tables]

    generator, axes = np.random.default_rng([space.setup.seed, 1]), len(space.axes)
    differential_evolution(
        costs_of,
        [(0, length - 1) for length in space.lengths],
        strategy="randtobest1bin",
        maxiter=GENERATIONS,
        init=generator.integers(space.lengths, size=(POPULATION, axes)),
        integrality=[True] * axes,
        tol=0,
        atol=-math.inf,  # so that a population of equal costs, which may all be unplayable, goes on
        polish=False,
        updating="deferred",
        vectorized=True,
        seed=generator,
    )
    games = sum(sum(each.deals.values()) for each in visited.values()) * len(space.setup.entrants)
    return sorted(visited, key=cost_of)[:MOST_FOUND], games
