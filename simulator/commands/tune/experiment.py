"""Searching a strategy's parameters by CMA-ES, one player against a table of another strategy."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeGuard

import numpy as np

from simulator.commands.common.experiment import GameExperiment
from simulator.commands.common.rates import first_entrants_rates
from simulator.commands.common.setup import Setup, Sources, fill_seats, table_fields
from simulator.commands.tune.document import Generation, Measured, Tuned
from simulator.commands.tune.options import TuneOptions
from simulator.errors import BadInput
from simulator.execution.driver import ROTATING
from simulator.execution.executors import Executor
from simulator.execution.jobs import Job, JobTracker
from simulator.execution.status import PartOfBudget
from simulator.games.game import Game
from simulator.games.specs import Entrant
from simulator.games.table_config import PLAYERS
from simulator.inputs.options import Option, Real, Value, Whole
from simulator.reporting.cells import By
from simulator.reporting.documents import Timing
from simulator.statistics.estimates import IndependentEstimates
from simulator.statistics.intervals import ALPHA
from simulator.statistics.tally import Tally
from simulator.storage.folder import RunFolder

BUDGET_FACTOR = 10  # times the game's usual number of games
_MEASURING_SHARE = 20  # the start and the best each get this part of the budget
_FIRST_STEP = 0.15  # of each parameter's range
_MOST_GENERATIONS = 60
_LEAST_GAMES_EACH = 10


class TuneExperiment(GameExperiment):
    """The experiment of `tune`.

    `best` is the search's mean, averaged over the latest quarter of its generations, which is steadier than the
    luckiest candidate.
    """

    command = "tune"
    has_checkpoints = False
    why_no_replay = "holds a tuning, which keeps no games. Replay its SPEC: cardsim replay GAME -s SPEC"

    def __init__(self, options: TuneOptions, sources: Sources) -> None:
        super().__init__(options, sources)

        def pair(game: Game) -> list[object]:
            return [options.strategy or _first_tunable(game), options.against or game.default_lineup[0]]

        self.setup = Setup.read(options.game, None, options, sources, pair, PLAYERS.default)
        self.by: By = options.by
        self._games_given = options.games
        self.plan()

    def plan(self) -> None:
        setup, config = self.setup, self.setup.config()
        usual = BUDGET_FACTOR * setup.game.default_games
        self.budget = self._games_given or setup.default_games(usual, config, setup.entrants)
        self.lineup = setup.lineup(config, fill_seats(setup.entrants, config.players), ROTATING)
        self.initial = self.best = self.lineup.entrants[0]
        self.ranges = _tunable(self.initial)
        self.population = 4 + int(3 * math.log(max(2, len(self.ranges))))
        self.measuring_games = self.budget // _MEASURING_SHARE
        searching = self.budget - 2 * self.measuring_games
        least = math.ceil(3 * self.population * _LEAST_GAMES_EACH * _MEASURING_SHARE / (_MEASURING_SHARE - 2))
        if self.budget < least:
            raise BadInput(f"--games {self.budget} is too small a budget to tune with. Give at least {least}.")
        # More games go first into telling candidates apart, and then into more generations.
        self.generations = max(3, min(_MOST_GENERATIONS, round(math.sqrt(searching / self.population) / 15)))
        self.games_each = searching // (self.generations * self.population)
        self.history: list[Generation] = []
        self.games, self.seconds = 0, 0.0

    def resolved_options(self) -> dict[str, Any]:
        return {"strategies": [self.initial.as_typed], "against": self.setup.entrants[1].as_typed, "games": self.budget}

    def play(self, executor: Executor, folder: RunFolder | None) -> Tuned:
        for note in self.lineup.config.rule_notes:
            executor.status.notify(note)
        try:
            self._search(executor)
            skip = self.generations * self.games_each
            measured = self._play(executor, [self.initial, self.best], self.measuring_games, skip)
        except KeyboardInterrupt as interruption:
            progress = f"after {len(self.history)} of {self.generations} generations"
            interruption.add_note(f"The best so far, {progress}, is {self.best.as_typed}")
            interruption.add_note("It has not been measured, and nothing was saved.")
            interruption.best_so_far = self.best.as_typed  # type: ignore[attr-defined]
            raise
        return self._document(measured)

    def _search(self, executor: Executor) -> None:
        from cmaes import CMA

        # The library needs two dimensions, so a lone parameter gets an idle one beside it.
        centre = [(self.initial.values[name] - each.low) / (each.high - each.low) for name, each in self.ranges.items()]  # type: ignore[operator]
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
            tallies = self._play(executor, candidates, self.games_each, generation * self.games_each, briefly=True)
            failures = [self._failure_rate(tally) for tally in tallies]
            search.tell(list(zip(points, failures, strict=True)))
            centres.append(search.mean.copy())
            self.best = self._candidate(np.mean(centres[-1 - generation // 4 :], axis=0))
            rate = float(np.mean(failures))
            mean_rate = 1 - rate if self.by == "win" else rate
            self.history.append(Generation(generation=generation + 1, mean_rate=mean_rate, strategy=self.best.as_typed))

    def _candidate(self, point: np.ndarray) -> Entrant:
        values: dict[str, Value] = {}
        for place, (name, each) in zip(point.tolist(), self.ranges.items(), strict=False):
            value, span = each.low + place * (each.high - each.low), each.high - each.low
            value = round(value) if isinstance(each, Whole) else round(value, 3 - math.floor(math.log10(span))) + 0.0
            values[name] = min(each.high, max(each.low, value))
        return self.initial.with_values(values)

    def _play(
        self, executor: Executor, candidates: Sequence[Entrant], games: int, skip: int, briefly: bool = False
    ) -> list[Tally]:
        """Return the tally of each candidate. All meet the same deals."""
        others = self.lineup.entrants[1:]
        jobs = [Job(replace(self.lineup, entrants=(each, *others)), games, skip) for each in candidates]
        tracker = JobTracker(len(jobs))
        self.setup.check.play(executor, jobs, tracker, PartOfBudget(executor.status, self.games, self.budget), briefly)
        self.games += games * len(jobs)
        self.seconds += tracker.seconds
        return [job_progress.tally for job_progress in tracker.progress]

    def _failure_rate(self, tally: Tally) -> float:
        """Return what the search minimises. A void game counts as lost, so that stalling does not pay."""
        estimates = IndependentEstimates(tally, ALPHA)
        if self.by == "win":
            return float(1 - estimates.exact_rate(0, "win"))
        return float(estimates.exact_rate(0, "loss")) + 1 - (estimates.games - estimates.void) / estimates.games

    def _document(self, measured: Sequence[Tally]) -> Tuned:
        start, best = (
            Measured(strategy=each.as_typed, spec=each.spec, **first_entrants_rates(tally))
            for each, tally in zip((self.initial, self.best), measured, strict=True)
        )
        return Tuned(
            **self.header(),
            **table_fields(self.setup.game, self.lineup.config),
            by=self.by,
            against=self.setup.entrants[1].as_typed,
            games=self.games,
            tuned=list(self.ranges),
            generations=self.history,
            start=start,
            best=best,
            timing=Timing.of(self.games, self.seconds),
        )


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


EXPERIMENT = TuneExperiment
