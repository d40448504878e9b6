"""One real game, stepped move by move, with the same result as if it were played at once."""

from collections.abc import Sequence
from typing import Any

from simulator.envs.stepping import ASK, step_routine, take_step
from simulator.execution.jobs import Lineup
from simulator.execution.simulation import Fault, Simulation
from simulator.games.coaching import Coach, Words
from simulator.jit.calls import words_of
from simulator.kernel.chance import bits_at, key_of
from simulator.kernel.match import NOBODY, OVER, Match, start_streams


def take_seats(match: Match, entrants: Any, order: Sequence[int]) -> None:
    """`order` gives the entrant in each seat. They remember nothing of what came before."""
    for seat, entrant in zip(match.seats, order, strict=False):
        seat.agent, seat.entrant, seat.bot = entrants[entrant].agent, entrant, 0
        seat.memory[:] = [0.0] * len(seat.memory)


def play_move(coach: Coach, state: Any, sizes: Sequence[int]) -> list[Words] | None:
    """Let the seat's own strategy make a whole move. Gives its answers, or None if it failed."""
    match, answers = state.match, list[Words]()
    while not answers or coach.is_mid_move(state):
        if not step_routine(coach.game)(state, ASK, 0):
            return None
        answers.append(tuple(match.answer[: sizes[match.decision]]))
        take_step(coach.game, state, answers[-1])
    return answers


def answer_sizes(coach: Coach) -> list[int]:
    """The words in an answer to each decision."""
    return [len(words_of(step.example)) for step in coach.steps.decisions]


class Session:
    """Making one compiles what it needs. A strategy that fails raises a Fault."""

    def __init__(self, coach: Coach, lineup: Lineup) -> None:
        self.coach, self.simulation, self._sizes = coach, Simulation(lineup), answer_sizes(coach)
        self.state, self.match = self.simulation.state, self.simulation.state.match
        step_routine(coach.game)

    def deal(self, deal: int, order: Sequence[int]) -> None:
        self._deal, self._order = deal, list(order)
        start_streams(self.match, bits_at(key_of(self.simulation.lineup.seed), deal))
        take_seats(self.match, self.match.entrants, order)
        self.make([()])

    @property
    def is_over(self) -> bool:
        return self.match.decision == OVER

    def let_play(self) -> list[Words]:
        """The move of the strategy whose turn it is."""
        answers = play_move(self.coach, self.state, self._sizes)
        self._check(self.match.seat if answers is None else self.match.at_fault)
        return answers or []

    def make(self, answers: Sequence[Words]) -> None:
        """A move that is known to be legal."""
        for words in answers:
            take_step(self.coach.game, self.state, words)
        self._check(self.match.at_fault)

    def _check(self, at_fault: int) -> None:
        if self.simulation.watcher and self.simulation.watcher.error:
            raise self.simulation.watcher.error
        if at_fault != NOBODY:
            raise Fault(self._deal, self._order, at_fault)
