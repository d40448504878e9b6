"""Asking a strategy for its move in a state that is being stepped."""

import threading
from collections.abc import Sequence
from typing import Any

from simulator.compiler.calls import words_of
from simulator.compiler.records import load_words
from simulator.errors import StrategyFailed
from simulator.games.agents import Agents
from simulator.games.game import Conditions, Game, new_state
from simulator.games.specs import Entrant
from simulator.kernel.match import NOBODY
from simulator.kernel.states import copy_game, furnish, snapshot
from simulator.stepping.control import ASK, control, steps_of, take_step


class Asker:
    """One strategy at one table. It answers on a state of its own, so that the caller's stays plain data."""

    def __init__(self, game: Game, conditions: Conditions, entrant: Entrant) -> None:
        self._game, self.entrant, self._lock = game, entrant, threading.Lock()
        self._state = new_state(game, conditions)
        self._agents = Agents(game, conditions, self._state, [entrant], ())
        self._agent = self._state.match.entrants[0].agent
        furnish(self._state, self._agent.memory_size)

    @property
    def observes(self) -> bool:
        return bool(self._agent.observer)

    def ask(self, start: Any, seat: int, moves_since: Sequence[tuple[int, ...]] = ()) -> tuple[Any, Any]:
        """The move, and the state as the asking left it. An observer first sees the moves made since `start`."""
        with self._lock:
            state, match = self._state, self._state.match
            copy_game(state, start)
            self._sit(seat)
            for words in moves_since:
                take_step(self._game, state, words)
            step = steps_of(self._game).decisions[match.decision]
            before = snapshot(state)
            if match.at_fault != NOBODY:
                raise StrategyFailed(f"The strategy {self.entrant.as_typed} raised an exception in `observe`.")
            if not control(self._game)(state, ASK, 0):
                raise self._explain(before)
            return load_words(match.answer, step.example), snapshot(state)

    def _sit(self, seat: int) -> None:
        match = self._state.match
        for place in match.seats[: match.players]:
            place.agent.observer = 0
        place, traits = match.seats[seat], match.seats[seat].agent.traits[:]
        place.agent, place.entrant = self._agent, 0
        place.agent.traits[:] = traits
        match.is_observed = self.observes
        match.listener = self._game.listener_code.address if self.observes else 0

    def _explain(self, state: Any) -> StrategyFailed:
        """Ask again in plain Python, which can say what went wrong."""
        step, entrant = steps_of(self._game).decisions[state.match.decision], self.entrant
        view, who = step.look(state), f"The strategy {entrant.as_typed}"
        if step.name not in entrant.strategy.functions:
            return StrategyFailed(f"{who} has no function for the decision {step.name}.")
        try:
            move = entrant.strategy.functions[step.name](view, *entrant.strategy.arguments(step.name, entrant.given))
            shown = step.show(type(step.example)(*words_of(move)))
        except Exception as error:
            failure = StrategyFailed(f"{who} raised {type(error).__name__}: {error}")
            failure.__cause__ = error
            return failure
        return StrategyFailed(f"{who} made an illegal move: {shown}. Legal was: {step.legal(view)}.")
