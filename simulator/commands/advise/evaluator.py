"""Trying the moves of a position in imagined games. No figure depends on the clock, or on the number of threads."""

import functools
import operator
import statistics
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from simulator.commands.advise.session import Session, answer_sizes, play_move, take_seats
from simulator.commands.advise.threads import map_in_order
from simulator.errors import StrategyFailed
from simulator.execution.checking.fallback import with_fallback
from simulator.execution.jobs import Lineup
from simulator.execution.simulation import Simulation
from simulator.games.coaching import Coach, Move
from simulator.inputs.text import shell_line
from simulator.kernel.match import NOBODY, reseed
from simulator.kernel.states import copy_state
from simulator.search.comparison import PairedComparison
from simulator.search.rollouts import as_array, trying

Result = TypeVar("Result")

# Work is counted in turns of a simple strategy. One core does about this many in a second.
SECOND = 25_000_000
_USERS_TURN, _NETWORK_TURN, _PYTHON_TURN = 4, 20, 500
_GUESS, _GAME_WITHIN = 15, 100
_LEAST_PILOT, _MOST_PILOT, _PILOT_SHARE = 4, 256, 0.1
_TASK = SECOND // 25


@dataclass(frozen=True)
class DecisionPoint:
    """The moves of the seat that is to decide in `state`. `order` gives the judge's entrant for each seat."""

    state: Any
    moves: Sequence[Move]
    order: Sequence[int]


class Evaluator:
    """The first of the line-up plays the seat in question, after the move. Making one compiles what it needs."""

    def __init__(self, coach: Coach, lineup: Lineup, by: str) -> None:
        self.coach, self.lineup, self.by = coach, lineup, by
        self._try, self._engine, self._sizes = trying(coach.game), coach.engine.address, answer_sizes(coach)
        self._idle: list[tuple[Simulation, Any]] = [(Simulation(lineup), coach.game.state())]
        self._turn_work = statistics.fmean(map(self._work_of_a_turn, range(len(lineup.entrants))))

    def _work_of_a_turn(self, place: int) -> int:
        entrant = self.lineup.entrants[place]
        if place in self.lineup.in_python:
            return _PYTHON_TURN
        has_network = entrant.name == "master" or self._idle[0][0].state.match.entrants[place].agent.data
        return _NETWORK_TURN if has_network else 1 if entrant.is_built_in else _USERS_TURN

    def play(self, point: DecisionPoint, key: int, guesses: int, first: int = 0) -> PairedComparison:
        """Every move meets the same guesses, which the key and their numbers fix."""
        return self._with_fallback(lambda evaluator: evaluator._play(point, key, guesses, first))[0]

    def play_on_threads(
        self, point: DecisionPoint, key: int, guesses: int, work: float, workers: int, show: Callable[[int], None]
    ) -> PairedComparison:
        """As `play`. `work` is that of one imagined game, and `show` is told how many guesses are done."""
        size = max(1, int(_TASK / work / len(point.moves)))

        def play_part(first: int) -> PairedComparison:
            return self.play(point, key, min(size, guesses - first), first)

        def parts() -> Iterator[PairedComparison]:
            for number, part in enumerate(map_in_order(play_part, range(0, guesses, size), workers)):
                show(number * size + part.guesses)
                yield part

        return functools.reduce(operator.add, parts())

    def work(self, point: DecisionPoint, key: int, budget: float) -> float:
        """That of one imagined game from here. Lengths vary widely, so a share of the budget goes on finding it."""
        games = _LEAST_PILOT
        while True:
            length, games_within = self._pilot(point, key, games)
            work = _GUESS + self.coach.turns_left(point.state, length) * self._turn_work + _GAME_WITHIN * games_within
            if 4 * games > min(_MOST_PILOT, _PILOT_SHARE * budget / work):
                return work
            games *= 4

    def is_slow(self) -> bool:
        """Whether any strategy runs as plain Python, or imagines games of its own."""
        if self._idle[0][0].agents.plain_decisions:
            return True
        session, order = Session(self.coach, self.lineup), range(self.lineup.config.players)
        session.deal(1, order)
        return not session.is_over and self._pilot(DecisionPoint(session.state, [Move("", ())], order), 0, 2)[1] > 0

    def _pilot(self, point: DecisionPoint, key: int, games: int) -> tuple[float, float]:
        """The mean length of a few imagined games, and how many more the strategies imagine within each."""
        few = DecisionPoint(point.state, point.moves[:games], point.order)
        outcomes, begun = self._with_fallback(lambda evaluator: evaluator._play(few, key, games // len(few.moves), 0))
        played, longest = outcomes.guesses * outcomes.moves, self.coach.game.length_range(self.lineup.config)[1]
        return (outcomes.length + longest * int(outcomes.unfinished.sum())) / played, begun / played

    def going_out(self, point: DecisionPoint) -> int | None:
        """Return the place of the question's move that goes out at once, or None. No move can be better."""
        places = (place for place, move in enumerate(point.moves) if self.coach.goes_out(point.state, move))
        return next(places, None)

    def own_move(self, point: DecisionPoint, key: int) -> Move:
        """What the first of the line-up would do."""
        return self._with_fallback(lambda evaluator: evaluator._own_move(point, key))

    def _own_move(self, point: DecisionPoint, key: int) -> Move:
        with self._seated(point) as (simulation, root):
            copy_state(simulation.state, root)
            reseed(simulation.state.match, key)
            if simulation.state.match.memory_row:
                simulation.state.memory_rows[:] = 0
            answers = play_move(self.coach, simulation.state, self._sizes)
            if answers is None:
                raise self._failure(simulation, root.match.seat)
            return self.coach.move_of(point.state, answers)

    def _with_fallback(self, attempt: Callable[["Judge"], Result]) -> Result:
        return with_fallback(lambda lineup: attempt(self if lineup is self.lineup else self._in_python), self.lineup)

    @functools.cached_property
    def _in_python(self) -> "Judge":
        return Evaluator(self.coach, self.lineup.with_users_in_python, self.by)

    @contextmanager
    def _seated(self, point: DecisionPoint) -> Iterator[tuple[Simulation, Any]]:
        """A worker for this thread alone, and the position with that worker's strategies in its seats."""
        try:
            simulation, root = self._idle.pop()
        except IndexError:
            simulation, root = Simulation(self.lineup), self.coach.game.state()
        copy_state(root, point.state)
        take_seats(root.match, simulation.state.match.entrants, point.order)
        try:
            yield simulation, root
        finally:
            self._idle.append((simulation, root))

    def _play(self, point: DecisionPoint, key: int, guesses: int, first: int) -> tuple[PairedComparison, int]:
        """Return the outcomes of the rollouts, and how many more games the strategies imagined within them."""
        games = np.empty((guesses, len(point.moves), 3))
        with self._seated(point) as (simulation, root):
            within = simulation.state.scratch_states[0].match
            before = within.games_begun
            if not self._try(simulation.state, root, self._engine, key, first, as_array(point.moves), games):
                raise self._failure(simulation, simulation.state.match.at_fault)
            return PairedComparison.of(games, self.by), within.games_begun - before

    def _failure(self, simulation: Simulation, seat: int) -> StrategyFailed:
        game = self.coach.game.name
        if seat == NOBODY:
            return StrategyFailed(f"The engine of {game} failed in an imagined game. The fault is in no strategy.")
        spec = self.lineup.entrants[simulation.state.match.seats[seat].entrant].as_typed
        run = shell_line(["cardsim", "run", game, "-s", spec])
        return StrategyFailed(
            f"The strategy {spec} raised an exception or made an illegal move in an imagined game, which it enters "
            f"midway with an empty memory. To find the line at fault, try it with: {run}"
        )
