"""What `review`, `advise` and `play` need to know about a game: its moves and mistakes in a player's words."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from simulator.games.game import Game, TableConfig, steps_of
from simulator.jit.calls import words_of
from simulator.jit.compiling import Routine
from simulator.kernel.match import Event

MOST_MOVES = 2_000
HIDDEN = "?"

Words = tuple[int, ...]


@dataclass(frozen=True)
class Move:
    """What a player thinks of as one move. It may take several answers, or none if the rules leave no choice.

    Two moves with the same text are the same.
    """

    text: str
    answers: tuple[Words, ...] = field(compare=False)


@dataclass(frozen=True)
class Scene:
    """A table as one seat sees it. Each seat has a list of cards for each zone, in which HIDDEN is one not seen."""

    title: str
    zones: Sequence[str]
    seats: Mapping[int, Sequence[Sequence[str]]]  # in the order of play, ending with the one who looks
    centre: Mapping[str, str]
    special: Mapping[str, str]  # what each special card does


class Coach:
    """This one serves any game that gives `steps`, for `review`. Every `state` waits at the start of a move."""

    choices_per_game = 30  # of one seat, roughly; it shares out the work of a review

    def __init__(self, game: Game) -> None:
        self.game, self.steps = game, steps_of(game)

    @property
    def expert(self) -> str:
        """The strongest strategy that is fast enough to play imagined games."""
        return self.game.expert or self.game.default_lineup[0]

    @property
    def engine(self) -> Routine:
        """What plays an imagined game to its end."""
        return self.game.engine_code

    def moves(self, state: Any) -> list[Move]:
        """Every move to choose from, or none if they cannot be judged."""
        step = self.steps.decisions[state.match.decision]
        answers = (tuple(words_of(each)) for each in step.legal_moves(step.look(state)))
        return list(dict.fromkeys(self.move_of(state, [each]) for each in answers))

    def move_of(self, state: Any, answers: Sequence[Words]) -> Move:
        step = self.steps.decisions[state.match.decision]
        return Move(step.show(type(step.example)(*answers[0])), tuple(answers))

    def is_mid_move(self, state: Any) -> bool:
        """Whether the pending decision belongs to the same move as the one before."""
        return False

    def goes_out(self, state: Any, move: Move) -> bool:
        """Return whether the move at once gives its seat the best result still open to it, whatever is hidden."""
        return False

    def turn(self, state: Any) -> int | None:
        """How far the game has come, in its unit of length."""
        return None

    def turns_left(self, state: Any, length: float) -> float:
        """About how many decisions lie ahead, if the game ends with this length."""
        return max(1.0, length / 2)

    def position(self, state: Any) -> str:
        """What the seat that is to decide knows."""
        return str(self.steps.decisions[state.match.decision].look(state))

    def kind_of_mistake(self, state: Any, made: Move, better: Move) -> str:
        return f"chose another {self.steps.decisions[state.match.decision].name}"


class TableCoach(Coach, ABC):
    """For a game with turns, whose positions can be typed, and which a person can play: `advise` and `play`.

    Its `position` is the options that give a state to `advise`.
    """

    how_to_type: str

    def summary(self, state: Any) -> str:
        """Return a sentence by which a user can check that a typed position was understood, or an empty text."""
        return ""

    @abstractmethod
    def read_position(self, conditions: TableConfig, typed: Mapping[str, Any]) -> Any:
        """The state for the options of `advise`, in which the asker is to move, or BadInput."""

    @abstractmethod
    def following(self, state: Any) -> list[int]:
        """The other seats, in the order in which `position` gives them."""

    @abstractmethod
    def instruction(self, state: Any, move: Move) -> str:
        """A move as it is recommended, to go inside a sentence."""

    @abstractmethod
    def read_move(self, state: Any, text: str) -> Move:
        """A legal move as it was typed, or BadInput with the reason."""

    @abstractmethod
    def usual_move(self, state: Any) -> Move:
        """What an empty line stands for."""

    @abstractmethod
    def offer(self, state: Any) -> str:
        """What the player may do now."""

    @abstractmethod
    def is_in(self, state: Any, seat: int) -> bool:
        """Whether a seat still takes part."""

    @abstractmethod
    def scene(self, state: Any, seat: int) -> Scene: ...

    @abstractmethod
    def tell(self, state: Any, event: Event, who: str | None) -> str | None:
        """A sentence on an event that has been through `conceal`. `who` names its seat, or is None for "you"."""
