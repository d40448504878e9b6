"""One real game, stepped move by move, with the same result as if it were played at once."""

import functools
from collections.abc import Sequence
from typing import Any

from simulator.envs.stepping import ASK, step_routine, take_step
from simulator.execution.jobs import Lineup
from simulator.execution.simulation import Fault, Simulation
from simulator.games.coaching import Coach, Words
from simulator.games.game import Game, steps_of
from simulator.jit.calls import words_of
from simulator.kernel.chance import bits_at, key_of
from simulator.kernel.match import NOBODY, OVER, Match, start_streams


def take_seats(match: Match, entrants: Any, order: Sequence[int]) -> None:
    """Seat the entrants with empty memories. `order` gives the index of each seat's entrant."""
    for seat, entrant in zip(match.seats, order, strict=False):
        seat.agent, seat.entrant, seat.bot = entrants[entrant].agent, entrant, 0
        seat.memory[:] = [0.0] * len(seat.memory)


def play_strategy_move(coach: Coach, simulation: Simulation) -> list[Words] | None:
    """Let the strategy of the seat to move make a whole move. Return its answers, or None if it failed."""
    game, state, answers = simulation.lineup.game, simulation.state, list[Words]()
    while not answers or coach.is_mid_move(state):
        if not step_routine(game)(state, ASK, 0):
            return None
        answers.append(tuple(state.match.answer[: _answer_sizes(game)[state.match.decision]]))
        take_step(game, state, answers[-1])
    return answers


@functools.cache
def _answer_sizes(game: Game) -> list[int]:
    return [len(words_of(step.example)) for step in steps_of(game).decisions]


class Session:
    """One real game in progress. Making one compiles what it needs. A strategy that fails in it raises a Fault."""

    def __init__(self, coach: Coach, lineup: Lineup) -> None:
        self.coach, self.simulation = coach, Simulation(lineup)
        self.state, self.match = self.simulation.state, self.simulation.state.match
        step_routine(lineup.game)

    def deal(self, deal: int, order: Sequence[int]) -> None:
        """Start the deal of this number, with `order` giving the index of each seat's entrant."""
        self._deal, self._order = deal, list(order)
        start_streams(self.match, bits_at(key_of(self.simulation.lineup.seed), deal))
        take_seats(self.match, self.match.entrants, order)
        self.make([()])

    @property
    def is_over(self) -> bool:
        """Whether the game has ended."""
        return self.match.decision == OVER

    def let_play(self) -> list[Words]:
        """Let the strategy of the seat to move make its move, and return its answers."""
        answers = play_strategy_move(self.coach, self.simulation)
        self._raise_any_fault(self.match.seat if answers is None else self.match.at_fault)
        return answers or []

    def make(self, answers: Sequence[Words]) -> None:
        """Make the move of these answers, which must be legal."""
        for words in answers:
            take_step(self.simulation.lineup.game, self.state, words)
        self._raise_any_fault(self.match.at_fault)

    def _raise_any_fault(self, at_fault: int) -> None:
        if self.simulation.watcher and self.simulation.watcher.error:
            raise self.simulation.watcher.error
        if at_fault != NOBODY:
            raise Fault(self._deal, self._order, at_fault)
