"""Searching a strategy's parameters by CMA-ES, one player against a table of another strategy."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeGuard

import numpy as np

from simulator.documents import Document
from simulator.errors import BadInput
from simulator.execution.executor import Executor
from simulator.execution.jobs import Job
from simulator.execution.progress import Progress
from simulator.execution.runner import Ledger
from simulator.experiments.execute import complete, store
from simulator.experiments.plan import header_of, make_plan
from simulator.experiments.request import BY, Request, Sources, without_unset
from simulator.experiments.trial import first_entrants_rates
from simulator.games.conditions import PLAYERS, table_fields
from simulator.games.game import Game
from simulator.games.registry import find_game
from simulator.games.specs import Entrant
from simulator.inputs.options import Option, Real, Value, Whole
from simulator.inputs.text import read_games
from simulator.statistics.estimates import ByGame
from simulator.statistics.intervals import ERROR
from simulator.statistics.tally import Tally
from simulator.storage.folder import RunFolder

BUDGET_FACTOR = 10  # times the game's usual number of games
_MEASURING_SHARE = 20  # the start and the best each get this part of the budget
_FIRST_STEP = 0.15  # of each parameter's range
_MOST_GENERATIONS = 60
_LEAST_GAMES_EACH = 10


class Tuning:
    """Making one checks everything.

    `best` is the centre of the search, averaged over its latest quarter, which is steadier than the luckiest candidate.
    """

    def __init__(self, request: Request, against: object, sources: Sources) -> None:
        self.game = game = find_game(request.game)
        self.by = BY.read("by", BY.default if request.by is None else request.by)
        self.budget = BUDGET_FACTOR * game.default_games if request.games is None else read_games(request.games)
        pair = [request.strategies or _first_tunable(game), game.default_lineup[0] if against is None else against]
        players = PLAYERS.default if request.players is None else request.players
        self.plan = make_plan(replace(request, command="run", strategies=pair, players=players, by=None), sources)
        self.lineup = self.plan.jobs[0].lineup
        self.start = self.best = self.lineup.entrants[0]
        self.ranges = _tunable(self.start)
        self.population = 4 + int(3 * math.log(max(2, len(self.ranges))))
        self.measuring_games = self.budget // _MEASURING_SHARE
        searching = self.budget - 2 * self.measuring_games
        least = math.ceil(3 * self.population * _LEAST_GAMES_EACH * _MEASURING_SHARE / (_MEASURING_SHARE - 2))
        if self.budget < least:
            raise BadInput(f"--games {self.budget} is too small a budget to tune with. Give at least {least}.")
        # More games go first into telling candidates apart, and then into more generations.
        self.generations = max(3, min(_MOST_GENERATIONS, round(math.sqrt(searching / self.population) / 15)))
        self.games_each = searching // (self.generations * self.population)
        self.history: list[dict[str, Any]] = []
        self.games, self.seconds = 0, 0.0

    def execute(self, executor: Executor, out: str | Path | None) -> Document:
        if out is None:
            return self._tune(executor, None)
        folder = RunFolder.for_new_run(out)
        with folder.claimed():
            return store(self._tune(executor, folder), folder)

    def _tune(self, executor: Executor, folder: RunFolder | None) -> Document:
        try:
            self._search(executor)
            skip = self.generations * self.games_each
            measured = self._play(executor, [self.start, self.best], self.measuring_games, skip)
        except KeyboardInterrupt as interruption:
            progress = f"after {len(self.history)} of {self.generations} generations"
            interruption.add_note(f"The best so far, {progress}, is {self.best.as_typed}")
            interruption.add_note("It has not been measured, and nothing was saved.")
            interruption.best_so_far = self.best.as_typed  # type: ignore[attr-defined]
            raise
        return complete(self._document(measured), self.games, self.seconds, folder)

    def _search(self, executor: Executor) -> None:
        from cmaes import CMA

        # The library needs two dimensions, so a lone parameter gets an idle one beside it.
        centre = [(self.start.values[name] - each.low) / (each.high - each.low) for name, each in self.ranges.items()]  # type: ignore[operator]
        centre += [0.5] * (2 - len(centre))
        coarsest = max(1 / (each.high - each.low) if isinstance(each, Whole) else 0 for each in self.ranges.values())
        search = CMA(
            np.array(centre),
            max(_FIRST_STEP, coarsest / 2),
            bounds=np.array([[0.0, 1.0]] * len(centre)),
            seed=self.lineup.seed % 2**32,
            population_size=self.population,
        )
        centres = []
        for generation in range(self.generations):
            points = [search.ask() for _ in range(self.population)]
            candidates = [self._candidate(point) for point in points]
            tallies = self._play(executor, candidates, self.games_each, generation * self.games_each)
            failures = [self._failure_rate(tally) for tally in tallies]
            search.tell(list(zip(points, failures, strict=True)))
            centres.append(search.mean.copy())
            self.best = self._candidate(np.mean(centres[-1 - generation // 4 :], axis=0))
            rate = float(np.mean(failures))
            row = {"generation": generation + 1, "mean_rate": 1 - rate if self.by == "win" else rate}
            self.history.append(row | {"strategy": self.best.as_typed})

    def _candidate(self, point: np.ndarray) -> Entrant:
        values: dict[str, Value] = {}
        for place, (name, each) in zip(point.tolist(), self.ranges.items(), strict=False):
            value, span = each.low + place * (each.high - each.low), each.high - each.low
            value = round(value) if isinstance(each, Whole) else round(value, 3 - math.floor(math.log10(span))) + 0.0
            values[name] = min(each.high, max(each.low, value))
        return self.start.with_values(values)

    def _play(self, executor: Executor, candidates: Sequence[Entrant], games: int, skip: int) -> list[Tally]:
        """Every candidate meets the same deals."""
        others = self.lineup.entrants[1:]
        jobs = [Job(replace(self.lineup, entrants=(each, *others)), games, skip) for each in candidates]
        ledger = Ledger(len(jobs))
        executor.play(jobs, ledger, _PartOfBudget(executor.progress, self.games, self.budget))
        self.games += games * len(jobs)
        self.seconds += ledger.seconds
        return [standing.tally for standing in ledger.standings]

    def _failure_rate(self, tally: Tally) -> float:
        """What the search lowers. An unfinished game counts as lost, so that stalling does not pay."""
        estimates = ByGame(tally, ERROR)
        if self.by == "win":
            return float(1 - estimates.exact_rate(0, "win"))
        return float(estimates.exact_rate(0, "loss")) + 1 - estimates.finished / estimates.games

    def _document(self, measured: Sequence[Tally]) -> Document:
        plan, conditions, against = self.plan, self.lineup.conditions, self.plan.entrants[1]
        setup = plan.setup | {"strategies": [self.start.as_typed], "against": against.as_typed, "games": self.budget}
        setup = without_unset(setup | {"by": None if self.by == BY.default else self.by})
        start, best = (
            {"strategy": each.as_typed, "spec": each.spec, **first_entrants_rates(tally)}
            for each, tally in zip((self.start, self.best), measured, strict=True)
        )
        return header_of("tune", self.game, setup, plan.entrants, plan.sources) | {
            **table_fields(self.game, conditions),
            "by": self.by,
            "against": against.as_typed,
            "games": self.games,
            "tuned": list(self.ranges),
            "generations": self.history,
            "start": start,
            "best": best,
        }


def _first_tunable(game: Game) -> str:
    tunable = (each for each in game.strategies if any(map(_can_be_tuned, each.parameters.values())))
    return next(tunable, game.strategies[0]).name


def _can_be_tuned(option: Option) -> TypeGuard[Real]:
    return isinstance(option, Real) and option.tunable and option.low < option.high


def _tunable(entrant: Entrant) -> dict[str, Real]:
    ranges = {
        name: option
        for name, option in entrant.strategy.parameters.items()
        if _can_be_tuned(option)
        if name not in entrant.given and name != "rollouts"  # more of those is always better, and only slower
    }
    if not ranges:
        raise BadInput(
            f"{entrant.as_typed} has nothing to tune: that takes a parameter declared with between(...) "
            "that is not fixed in the SPEC, and is not rollouts."
        )
    return ranges


class _PartOfBudget(Progress):
    """Shows the games of one generation as a part of the whole budget."""

    def __init__(self, whole: Progress, before: int, budget: int) -> None:
        super().__init__()
        self._whole, self._before, self._budget = whole, before, budget

    def show(self, done: int, total: int, rate: float, is_cap: bool) -> None:
        self._whole.show(self._before + done, self._budget, rate, is_cap)
