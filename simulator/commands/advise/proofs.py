"""Proofs that a move wins or loses by force, and their main lines. search/endgame.py does the searching."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
from numba import types

from simulator.commands.advise.evaluator import DecisionPoint, Evaluator, Proof
from simulator.games.coaching import Move, TableCoach, Turn
from simulator.games.game import Game
from simulator.games.listeners import watch
from simulator.jit.compiling import Routine, record_type, routine_of
from simulator.kernel.bits import first, only
from simulator.kernel.match import NOBODY, Event
from simulator.kernel.states import copy_state, snapshot
from simulator.search.endgame import MOST_BRANCHES, UNSEARCHABLE, EndgameRules, Goal, Query, new_table, proof_search

Result = TypeVar("Result")

_NODE_WORK, _PYTHON_NODE_WORK = 10, 1_000  # in the evaluator's unit, with rules that are compiled and that are not
_MOST_HALVINGS = 4  # of the budget: each unknown card makes a long proof less likely


def with_proofs(evaluator: Evaluator, point: DecisionPoint, share: float = 1.0) -> DecisionPoint:
    """Return the point with the proofs that an exact search finds, with this share of its budget."""
    coach = evaluator.coach
    if not (isinstance(coach, TableCoach) and coach.endgame):
        return point
    proofs = _ask_solver(evaluator, point, lambda solver: solver.proofs(point.moves), share)
    match, going_out = point.state.match, evaluator.going_out(point)
    if going_out is not None:  # this takes no search, and so holds where none is possible
        wins = evaluator.by == "loss" or match.winner == NOBODY
        proofs.setdefault(point.moves[going_out], Proof(wins, 1, match.seat))
    return replace(point, proofs=proofs)


def main_lines(evaluator: Evaluator, point: DecisionPoint) -> dict[Move, list[Turn]]:
    """Return the main line of each proof of the point that is longer than the move itself."""
    if not (longer := {move: proof for move, proof in point.proofs.items() if proof.turns > 1}):
        return {}
    return _ask_solver(evaluator, point, lambda solver: {move: solver.main_line(move, longer[move]) for move in longer})


def _ask_solver(
    evaluator: Evaluator, point: DecisionPoint, ask: Callable[["_Solver"], Result], share: float = 1.0
) -> Result:
    def attempt(evaluator: Evaluator) -> Result:
        coach, custom = evaluator.coach, evaluator.lineup.config.custom
        assert isinstance(coach, TableCoach)
        nodes = int(share * evaluator.budget / (_PYTHON_NODE_WORK if custom and custom.in_python else _NODE_WORK))
        with evaluator.seated(point) as (simulation, root):
            copy_state(simulation.state, root)
            return ask(_Solver(coach, simulation.state, evaluator.by, nodes))

    return evaluator.with_fallback(attempt)


class _Solver:
    """The exact search of one position, which it may take apart.

    Args:
        coach: The game's coach, which must have `endgame`.
        state: A copy of the position, with the machine code of its hooks.
        by: The rate by which a move wins or loses.
        nodes: The budget of a search in which no card is unknown.
    """

    def __init__(self, coach: TableCoach, state: Any, by: str, nodes: int) -> None:
        assert coach.endgame
        self._coach, self._rules, self._state = coach, coach.endgame, state
        self._seat, self._by_loss = state.match.seat, by == "loss"
        unknown = self._rules.conceal(state, self._seat)
        self._nodes = 0 if unknown == UNSEARCHABLE else nodes >> min(unknown, _MOST_HALVINGS)
        self._table = new_table(self._nodes)

    def proofs(self, moves: Sequence[Move]) -> dict[Move, Proof]:
        """Return the proof of each move for which one is found."""
        if not self._nodes:
            return {}
        branches = np.array([self._rules.branch_of(move.answers) for move in moves])
        rows = self._search(branches, first(self._state.match.players), NOBODY).tolist()
        return {
            move: Proof(prover == self._seat, turns, prover)
            for move, (prover, turns) in zip(moves, rows, strict=True)
            if prover != NOBODY
        }

    def main_line(self, move: Move, proof: Proof) -> list[Turn]:
        """Return the turns in which the prover takes the quickest way, and all else holds out longest."""
        rules, root, turns = self._rules, snapshot(self._state), list[Turn]()
        state, goal = snapshot(root), Goal(self._seat, proof.prover, self._by_loss)

        def note(state: Any, event: Event) -> None:
            turns.extend(filter(None, [self._coach.turn_begun_by(state, event)]))

        watcher = watch(state, self._coach.game.listener_code, note)
        branch: int | None = rules.branch_of(move.answers)
        while branch is not None:
            state.match.rollout_seat = NOBODY  # so that its events are told
            rules.follow(state, goal.prover, branch)
            state.match.rollout_seat = self._seat
            copy_state(self._state, state)
            branch = self._main_branch(goal) if rules.fewest_turns(state, goal) else None
        copy_state(self._state, root)
        if watcher.error:
            raise watcher.error
        return turns

    def _main_branch(self, goal: Goal) -> int | None:
        """Return the branch of the present node that the main line takes, or None if the budget finds none."""
        branches, is_choice = np.empty(MOST_BRANCHES, np.int64), self._rules.is_choice(self._state, goal.prover)
        branches = branches[: self._rules.list_branches(self._state, goal.prover, branches)]
        turns = self._search(branches, only(goal.prover), goal.prover if is_choice else NOBODY)[:, 1]
        return int(branches[turns.argmax()]) if turns.max(initial=0) > 0 else None

    def _search(self, branches: np.ndarray, provers: int, stop_for: int) -> np.ndarray:
        rows, query = (
            np.empty((len(branches), 2), np.int64),
            (self._seat, provers, self._by_loss, self._nodes, stop_for),
        )
        _compiled_search(self._coach.game, self._rules)(self._state, self._table, branches, rows, *map(int, query))
        return rows


@functools.cache
def _compiled_search(game: Game, rules: EndgameRules) -> Routine:
    table, row = types.int64[:, ::1], types.int64[::1]
    signature = types.int64(record_type(game.state), table, row, table, *[types.int64] * 5)
    return routine_of(_search_kernel(proof_search(rules)), signature, nogil=True, error_model="numpy")


def _search_kernel(prove: Callable[..., np.ndarray]) -> Callable[..., int]:
    def search(
        state: Any, table: Any, branches: Any, rows: Any, seat: int, provers: int, by_loss: int, nodes: int, stop: int
    ) -> int:
        proofs = prove(state, table, branches, Query(seat, provers, by_loss != 0, nodes, stop))
        for place in range(len(rows)):
            rows[place, 0], rows[place, 1] = proofs[place, 0], proofs[place, 1]
        return 0

    return search
