"""Coaches: what `review`, `advise` and `play` need to know about a game, in a player's words."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from simulator.games.game import Coach, Move, TableConfig, Words
from simulator.kernel.match import Event
from simulator.search.endgame import EndgameRules

__all__ = ["HIDDEN", "MOST_MOVES", "Coach", "Move", "Scene", "TableCoach", "Turn", "Words"]

MOST_MOVES = 2_000  # that are evaluated in one position
HIDDEN = "?"  # stands in a Scene for a card that the viewer cannot see


@dataclass(frozen=True)
class Scene:
    """A table as one seat sees it, ready to be drawn.

    Attributes:
        title: The heading, such as the turn's number.
        zones: The name of each place where a seat keeps cards.
        seats: Each seat's cards by zone, in the order of play and ending with the viewer.
        centre: A label and a text for each thing that the seats share, such as the pile.
        special: What each special card does.
    """

    title: str
    zones: Sequence[str]
    seats: Mapping[int, Sequence[Sequence[str]]]
    centre: Mapping[str, str]
    special: Mapping[str, str]


@dataclass(frozen=True)
class Turn:
    """One turn of a line of play.

    Attributes:
        seat: Whose turn it is.
        text: What they do, named as a move is.
        picks_up: Whether they take the pile.
    """

    seat: int
    text: str
    picks_up: bool = False


class TableCoach(Coach, ABC):
    """The coach of a game with turns whose positions and moves can be typed. It also serves `advise` and `play`.

    Its `position` returns the options that give a state to `advise`.

    Attributes:
        how_to_type: The help on typing moves that `play` shows.
        reads_positions: Whether positions can be typed, and not only moves. If not, it does not serve `advise`.
        endgame: What the exact search needs of the game, or None if no move is to be proved.
    """

    how_to_type: str
    reads_positions = True
    endgame: EndgameRules | None = None

    @property
    def opponent(self) -> str:
        """The name of the strategy that a person plays against by default."""
        return self.expert

    def summary(self, state: Any) -> str:
        """Return a sentence on `state` by which a user can check that it was read rightly, or an empty text."""
        return ""

    def turn_begun_by(self, state: Any, event: Event) -> Turn | None:
        """Return the turn whose first event this is, or None. `state` is that of the `event`'s moment."""
        return None

    @abstractmethod
    def read_position(self, conditions: TableConfig, typed: Mapping[str, Any]) -> Any:
        """Return the state that a user typed, in which they are to move, or raise BadInput.

        Args:
            conditions: The table's configuration.
            typed: The options of `advise` that describe the position, by name.
        """

    @abstractmethod
    def following(self, state: Any) -> list[int]:
        """Return the seats that are not to move in `state`, in the order in which `position` gives them."""

    @abstractmethod
    def instruction(self, state: Any, move: Move) -> str:
        """Return a phrase that recommends `move` in `state`, such as "play 9 9"."""

    @abstractmethod
    def read_move(self, state: Any, text: str) -> Move:
        """Return the legal move that `text` names in `state`, or raise BadInput with the reason."""

    @abstractmethod
    def usual_move(self, state: Any) -> Move:
        """Return the move that an empty line stands for in `state`."""

    @abstractmethod
    def offer(self, state: Any) -> str:
        """Return a prompt that says what the player may do in `state`."""

    @abstractmethod
    def is_in(self, state: Any, seat: int) -> bool:
        """Return whether `seat` still takes part in `state`."""

    @abstractmethod
    def scene(self, state: Any, seat: int) -> Scene:
        """Return `state` as `seat` sees it."""

    @abstractmethod
    def tell(self, state: Any, event: Event, who: str | None) -> str | None:
        """Return a sentence on an event, or None if it is not worth telling.

        Args:
            state: The state at the moment of the event.
            event: The event, after `conceal` has hidden what the player cannot see.
            who: The name of the event's seat, or None for the player's own.
        """
