"""The coach that every game has by default. Games import it from `simulator.games.coaching`."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from simulator.errors import BadInput
from simulator.games.steps import Steps
from simulator.jit.calls import words_of
from simulator.jit.compiling import Routine

Words = tuple[int, ...]  # an answer to one decision, as the integers that encode it


@dataclass(frozen=True)
class Move:
    """What a player thinks of as one move. Two moves with the same text are equal.

    Attributes:
        text: The move as a player names it.
        answers: The answer to each decision that the move takes. It is empty if the rules leave no choice.
    """

    text: str
    answers: tuple[Words, ...] = field(compare=False)


class CoachedGame(Protocol):
    """The members of `Game` that the default coach reads."""

    @property
    def name(self) -> str: ...
    @property
    def steps(self) -> Steps | None: ...
    @property
    def expert(self) -> str | None: ...
    @property
    def default_lineup(self) -> list[str]: ...
    @property
    def engine_code(self) -> Routine: ...


class Coach:
    """A game's moves and mistakes in a player's words, which is all that `review` needs.

    This class serves any game that gives `steps`. Each `state` is the game's record, waiting at the start of a move.

    Attributes:
        game: The game that it was made for.
        steps: That game's state machine.
        choices_per_game: Roughly how many choices one seat has in a game. A review divides its budget by it.
    """

    choices_per_game = 30

    def __init__(self, game: CoachedGame) -> None:
        if game.steps is None:
            raise BadInput(f"{game.name} can only be played to its end, since it gives `play` and no `steps`.")
        self.game, self.steps = game, game.steps

    @property
    def expert(self) -> str:
        """The name of the default rollout policy: the strongest strategy that is fast enough."""
        return self.game.expert or self.game.default_lineup[0]

    @property
    def engine(self) -> Routine:
        """The machine code that plays a rollout to its end."""
        return self.game.engine_code

    def moves(self, state: Any) -> list[Move]:
        """Return every legal move in `state`, or an empty list if they cannot be evaluated."""
        step = self.steps.decisions[state.match.decision]
        answers = (tuple(words_of(each)) for each in step.legal_moves(step.look(state)))
        return list(dict.fromkeys(self.move_of(state, [each]) for each in answers))

    def move_of(self, state: Any, answers: Sequence[Words]) -> Move:
        """Return the move that a strategy's `answers` make in `state`."""
        step = self.steps.decisions[state.match.decision]
        return Move(step.show(type(step.example)(*answers[0])), tuple(answers))

    def is_mid_move(self, state: Any) -> bool:
        """Return whether the pending decision in `state` belongs to the same move as the one before."""
        return False

    def goes_out(self, state: Any, move: Move) -> bool:
        """Return whether `move` at once gives its seat the best result still open in `state`, whatever is hidden."""
        return False

    def turn(self, state: Any) -> int | None:
        """Return how far `state` has come in the game's unit of length, or None if that is not counted."""
        return None

    def turns_left(self, state: Any, length: float) -> float:
        """Return about how many decisions lie ahead of `state`, if the game ends with this `length`."""
        return max(1.0, length / 2)

    def position(self, state: Any) -> str:
        """Return what the seat to move knows of `state`, as text."""
        return str(self.steps.decisions[state.match.decision].look(state))

    def kind_of_mistake(self, state: Any, made: Move, better: Move) -> str:
        """Return a phrase in the past tense for choosing `made` over `better` in `state`. A review groups by it."""
        return f"chose another {self.steps.decisions[state.match.decision].name}"
