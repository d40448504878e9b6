"""The evaluator: it compares and ranks the moves of a position by rollouts, as docs/reference/advice.md explains."""

import functools
import itertools
import statistics
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np
from numba import types

from simulator.commands.advise.document import RankedMove
from simulator.commands.advise.session import Session, play_strategy_move, take_seats
from simulator.commands.advise.threads import map_in_order
from simulator.errors import StrategyFailed
from simulator.execution.checking.fallback import with_fallback
from simulator.execution.faults import naming_a_replay
from simulator.execution.jobs import Lineup
from simulator.execution.simulation import Simulation
from simulator.execution.threads import interruptibly
from simulator.games.bundled import is_expert
from simulator.games.coaching import Coach, Move, TableCoach, Turn
from simulator.games.game import Game, steps_of
from simulator.games.listeners import watch
from simulator.inputs.text import shell_line
from simulator.jit.compiling import Routine, record_type
from simulator.kernel.chance import bits_at
from simulator.kernel.hooks import HookFailed
from simulator.kernel.match import A_HOOK, NOBODY, Event, reseed
from simulator.kernel.states import copy_state
from simulator.search.rollouts import (
    LOSS,
    RESULT_FIELDS,
    WIN,
    PairedComparison,
    encode_moves,
    rollout_kernel,
)
from simulator.statistics.intervals import ALPHA, Estimate, difference, wilson

Result = TypeVar("Result")

# Work is counted in turns of a simple built-in strategy, and never timed, so that one seed gives one answer.
_WORK_PER_SECOND = 25_000_000  # roughly, on one core
_USER_TURN_WORK, _NETWORK_TURN_WORK, _PYTHON_TURN_WORK = 4, 40, 500
_DETERMINIZATION_WORK, _NESTED_ROLLOUT_WORK = 15, 100
_TASK_WORK = _WORK_PER_SECOND // 25  # of one task for a thread
_FEWEST_PILOT_ROLLOUTS, _MOST_PILOT_ROLLOUTS, _PILOT_SHARE = 4, 256, 0.1
_FEWEST_SAMPLES, _MOST_SAMPLES = 20, 100_000
_TRACED_TURNS = 6


@dataclass(frozen=True)
class Proof:
    """That the `prover` forces a result within so many `turns`, the move's own included. `wins` is for the mover."""

    wins: bool
    turns: int
    prover: int


@dataclass(frozen=True)
class DecisionPoint:
    """A position, and the moves to compare in it.

    Attributes:
        state: The game's record, waiting at the start of a move.
        moves: Moves of the seat that is to decide.
        order: For each seat, the index of its entrant in the evaluator's line-up.
        proofs: The moves that win or lose by force. Their results are those of their proofs, not of their rollouts.
    """

    state: Any
    moves: Sequence[Move]
    order: Sequence[int]
    proofs: Mapping[Move, Proof] = field(default_factory=dict)

    def turns_by_force(self) -> list[int]:
        """Return each move's turns to a proved win, or minus those to a proved loss, or 0."""
        return [(each.turns if each.wins else -each.turns) if each else 0 for each in map(self.proofs.get, self.moves)]

    def known_results(self, by: str) -> dict[int, dict[int, float]]:
        """Return the shares of the win and of the loss that are certain, for each move that is proved `by` a rate."""
        known = {}
        for place, move in enumerate(self.moves):
            if proof := self.proofs.get(move):
                known[place] = {WIN: float(proof.wins), LOSS: float(not proof.wins)}
                if self.state.match.players > 2 and proof.wins != (by == "win"):  # a middle place is possible
                    del known[place][LOSS if by == "win" else WIN]
        return known


@dataclass(frozen=True)
class Trace:
    """The first `turns` of one rollout, and the seat's share of the win or the loss, whichever is its `rate`."""

    turns: list[Turn]
    rate: float


class Evaluator:
    """A rollout evaluator, which any number of threads may use at once. Making one compiles what it needs.

    A sample is one determinization, with one rollout of each move in it.

    Attributes:
        coach: The game's coach.
        lineup: The rollout policies. The first plays on in the seat whose moves are compared.
        by: The rate by which moves are compared: "win" or "loss".
        budget: The work to spend on one piece of advice. A review's budget is a multiple of it.
    """

    budget: float = 2 * _WORK_PER_SECOND

    def __init__(self, coach: Coach, lineup: Lineup, by: str) -> None:
        self.coach, self.lineup, self.by = coach, lineup, by
        self._kernel, self._engine = _compiled_kernel(lineup.game), coach.engine.address
        simulation = Simulation(lineup)
        self._idle: list[tuple[Simulation, Any]] = [(simulation, lineup.game.state())]
        self._has_plain_python = bool(simulation.agents.plain_decisions)
        self._turn_work = statistics.fmean(_turn_work(simulation, place) for place in range(len(lineup.entrants)))

    def compare(self, point: DecisionPoint, key: int, samples: int, first: int = 0) -> PairedComparison:
        """Return the moves' results in the determinizations that the random `key` gives, numbered from `first`."""
        return self.with_fallback(lambda evaluator: evaluator._roll_out(point, key, samples, first))[0]

    def compare_on_threads(
        self,
        point: DecisionPoint,
        key: int,
        samples: int | None,
        workers: int,
        show: Callable[[int, int], None],
        share: float = 1.0,
        most: int = _MOST_SAMPLES,
    ) -> PairedComparison:
        """Return the moves' results in so many samples, or else in as many as a `share` of the budget allows.

        Those are at `most` so many. `show` is called with the number of samples done and their total.
        """
        budget = share * self.budget
        work = interruptibly(lambda: self.rollout_work(point, bits_at(key, 1), budget))
        affordable = int(float(f"{budget / work / len(point.moves):.2g}"))
        total = samples or min(max(affordable, _FEWEST_SAMPLES), most)
        size = max(1, int(_TASK_WORK / work / len(point.moves)))

        def compare_batch(first: int) -> PairedComparison:
            return self.compare(point, bits_at(key, 2), min(size, total - first), first)

        batches = map_in_order(compare_batch, range(0, total, size), workers)
        with closing(batches):
            for comparison in itertools.accumulate(batches):
                show(comparison.samples, total)
        return comparison

    def traces(self, point: DecisionPoint, key: int, samples: int) -> list[Trace]:
        """Return the first turns and the result of so many rollouts of the point's first move."""
        return self.with_fallback(lambda evaluator: evaluator._traces(point, key, samples))

    def rollout_work(self, point: DecisionPoint, key: int, budget: float) -> float:
        """Estimate the work of one rollout from a pilot sample, which takes a small share of the `budget`."""
        rollouts = _FEWEST_PILOT_ROLLOUTS
        while True:
            length, nested = self._pilot(point, key, rollouts)
            turns = self.coach.turns_left(point.state, length)
            work = _DETERMINIZATION_WORK + turns * self._turn_work + _NESTED_ROLLOUT_WORK * nested
            if 4 * rollouts > min(_MOST_PILOT_ROLLOUTS, _PILOT_SHARE * budget / work):
                return work
            rollouts *= 4

    def is_slow(self) -> bool:
        """Return whether any rollout policy runs as plain Python, or plays rollouts of its own."""
        if self._has_plain_python:
            return True
        session, order = Session(self.coach, self.lineup), range(self.lineup.config.players)
        session.deal(1, order)
        return not session.is_over and self._pilot(DecisionPoint(session.state, [Move("", ())], order), 0, 2)[1] > 0

    def going_out(self, point: DecisionPoint) -> int | None:
        """Return the index of the move that goes out at once, or None. No move can be better."""
        places = (place for place, move in enumerate(point.moves) if self.coach.goes_out(point.state, move))
        return next(places, None)

    def policy_move(self, point: DecisionPoint, key: int) -> Move:
        """Return the move that the seat's rollout policy would make, with its random numbers fixed by `key`."""
        return self.with_fallback(lambda evaluator: evaluator._policy_move(point, key))

    def _pilot(self, point: DecisionPoint, key: int, rollouts: int) -> tuple[float, float]:
        """Return the mean length of a few rollouts, and the mean number that the policies play within one."""
        few = replace(point, moves=point.moves[:rollouts])
        sums, nested = self.with_fallback(lambda evaluator: evaluator._roll_out(few, key, rollouts // len(few.moves)))
        played, longest = sums.samples * sums.moves, self.lineup.game.length_range(self.lineup.config)[1]
        return (float(sums.lengths.sum()) + longest * int(sums.unfinished.sum())) / played, nested / played

    def _policy_move(self, point: DecisionPoint, key: int) -> Move:
        with self.seated(point) as (simulation, root):
            copy_state(simulation.state, root)
            reseed(simulation.state.match, key)
            if simulation.state.match.memory_row:
                simulation.state.memory_rows[:] = 0
            answers = play_strategy_move(self.coach, simulation)
            if answers is None:
                raise _failure(simulation, root.match.seat)
            return self.coach.move_of(point.state, answers)

    def _roll_out(self, point: DecisionPoint, key: int, samples: int, first: int = 0) -> tuple[PairedComparison, int]:
        """Return the results of the rollouts, and how many more the policies played within them."""
        moves = encode_moves([move.answers for move in point.moves])
        results = np.empty((samples, len(moves), len(RESULT_FIELDS)))
        with self.seated(point) as (simulation, root):
            nested = simulation.state.scratch_states[0].match
            before = nested.games_begun
            if not self._kernel(simulation.state, root, self._engine, key, first, moves, results):
                raise _failure(simulation, simulation.state.match.at_fault)
            return PairedComparison.of(results, self.by, point.known_results(self.by)), nested.games_begun - before

    def _traces(self, point: DecisionPoint, key: int, samples: int) -> list[Trace]:
        coach, traces, turns = self.coach, [], list[Turn]()
        moves, results = encode_moves([point.moves[0].answers]), np.empty((1, 1, len(RESULT_FIELDS)))
        assert isinstance(coach, TableCoach)

        def note(state: Any, event: Event) -> None:
            turns.extend(filter(None, [coach.turn_begun_by(state, event)]))
            if len(turns) == _TRACED_TURNS:
                state.match.watcher = 0

        with self.seated(point) as (simulation, root):
            match, listener = simulation.state.match, simulation.state.match.listener
            watcher = watch(simulation.state, self.lineup.game.listener_code, note)
            try:
                for sample in range(samples):
                    match.watcher, turns = watcher.address, []
                    if not self._kernel(simulation.state, root, self._engine, key, sample, moves, results):
                        raise _failure(simulation, match.at_fault)
                    traces.append(Trace(turns, float(results[0, 0, WIN if self.by == "win" else LOSS])))
            finally:
                match.listener, match.watcher = listener, 0
        if watcher.error:
            raise watcher.error
        return traces

    def with_fallback(self, attempt: Callable[["Evaluator"], Result]) -> Result:
        """Return `attempt(self)`, or if users' code fails in it, that of an evaluator which runs it as plain Python."""
        with naming_a_replay(self.lineup):
            return with_fallback(lambda each: attempt(self if each is self.lineup else self._in_python), self.lineup)

    @functools.cached_property
    def _in_python(self) -> "Evaluator":
        return Evaluator(self.coach, self.lineup.with_users_in_python, self.by)

    @contextmanager
    def seated(self, point: DecisionPoint) -> Iterator[tuple[Simulation, Any]]:
        """Lend this thread a simulation, and a copy of the position with that simulation's strategies seated."""
        try:
            simulation, root = self._idle.pop()
        except IndexError:
            simulation, root = Simulation(self.lineup), self.lineup.game.state()
        copy_state(root, point.state)
        take_seats(root.match, simulation.state.match.entrants, point.order)
        try:
            yield simulation, root
        finally:
            self._idle.append((simulation, root))


@functools.cache
def _compiled_kernel(game: Game) -> Routine:
    arguments = record_type(game.state), *[types.int64] * 3, types.int64[:, :, ::1], types.float64[:, :, ::1]
    return game.routine("roll_out", lambda: rollout_kernel(steps_of(game)), *arguments)


def _turn_work(simulation: Simulation, place: int) -> int:
    """Return the work of one turn by the entrant at this index. A game's expert is taken to use a network."""
    lineup, entrant = simulation.lineup, simulation.lineup.entrants[place]
    if place in lineup.in_python or (lineup.config.custom and lineup.config.custom.in_python):
        return _PYTHON_TURN_WORK
    if is_expert(lineup.game, entrant) or simulation.state.match.entrants[place].agent.data:
        return _NETWORK_TURN_WORK
    return 1 if entrant.is_built_in else _USER_TURN_WORK


def _failure(simulation: Simulation, seat: int) -> StrategyFailed:
    game = simulation.lineup.game.as_typed
    if seat == A_HOOK:
        return HookFailed()
    if seat == NOBODY:
        return StrategyFailed(f"The engine of {game} failed in an imagined game. The fault is in no strategy.")
    spec = simulation.lineup.entrants[simulation.state.match.seats[seat].entrant].as_typed
    run = shell_line(["cardsim", "run", game, "-s", spec])
    return StrategyFailed(
        f"The strategy {spec} raised an exception or made an illegal move in an imagined game, which it enters "
        f"midway with an empty memory. To find the line at fault, try it with: {run}"
    )


def advantage_interval(comparison: PairedComparison, move: int, baseline: int, alpha: float) -> Estimate:
    """Return how much better the move did than the baseline, with an interval at the significance level `alpha`."""
    mean, variance = comparison.advantage(move, baseline)
    return difference(mean, variance, comparison.samples, 1 + abs(mean), alpha)


def gap_to_best(comparison: PairedComparison, best: int, move: int) -> Estimate:
    """Return how far the move is behind the best.

    The intervals of all pairs hold together (Bonferroni), so it does no harm that the same samples picked the best.
    """
    pairs = comparison.moves * (comparison.moves - 1) // 2
    return Estimate(0.0, 0.0, 0.0) if move == best else advantage_interval(comparison, best, move, ALPHA / pairs)


def rank_moves(evaluator: Evaluator, point: DecisionPoint, comparison: PairedComparison) -> list[RankedMove]:
    """Return the moves with their figures, best first. The intervals of each rate hold for all moves together."""
    going_out = evaluator.going_out(point)
    by_force, known = point.turns_by_force(), point.known_results(evaluator.by)
    ranking, ranked = comparison.ranking(going_out, by_force), []

    def rate(move: int, result: int) -> Estimate:
        mean = float((comparison.wins if result == WIN else comparison.losses)[move]) / comparison.samples
        is_certain = move == going_out or result in known.get(move, ())
        return Estimate(mean, mean, mean) if is_certain else wilson(mean, comparison.samples, ALPHA / comparison.moves)

    for move in ranking:
        behind, low, high = gap_to_best(comparison, ranking[0], move)
        assert behind is not None and low is not None and high is not None
        if by_force[move] and by_force[ranking[0]]:
            low = high = behind
        is_lost_alone = by_force[move] < 0 <= by_force[ranking[0]]
        ranked.append(
            RankedMove(
                move=point.moves[move].text,
                **rate(move, WIN).fields("win_rate"),
                **rate(move, LOSS).fields("loss_rate"),
                behind=behind,
                low=low,
                high=high,
                verdict="best" if move == ranking[0] else "worse" if low > 0 or is_lost_alone else "close",
                unfinished=int(comparison.unfinished[move]),
                goes_out=move == going_out,
                proved="win" if by_force[move] > 0 else "loss" if by_force[move] else None,
                turns=abs(by_force[move]) or None,
                imagined=abs(float(comparison.imagined[move])) / comparison.samples,
            )
        )
    return ranked
