"""The coach of a game in one file, for `play` and `review`."""

import re
from collections.abc import Mapping
from typing import Any

from simulator.errors import BadInput, quoted
from simulator.games import coaching
from simulator.games.coaching import Scene, TableCoach
from simulator.games.game import TableConfig
from simulator.games.kit import narration
from simulator.games.kit.events import EventKind
from simulator.games.kit.moves import PARTS, Move, name_of
from simulator.games.tree_search import MCTS
from simulator.kernel.match import NOBODY, Event

_MOST_OFFERED = 40
_HUMAN = 0  # the seat in which a person plays


class KitCoach(TableCoach):
    """Shows a game by its zones, and reads a move by its name."""

    how_to_type = (
        "Type a move as it is listed: a card such as 10H or QS, or a word and its parts. "
        "The words seat, rank and count may be left out, and a long word may be cut short."
    )
    reads_positions = False

    @property
    def opponent(self) -> str:
        return MCTS

    def _view(self, state: Any) -> Any:
        return self.steps.decisions[0].look(state)

    def turn(self, state: Any) -> int:
        return state.turn + 1

    def turns_left(self, state: Any, length: float) -> float:
        return max(1.0, length - state.turn)

    def position(self, state: Any) -> str:
        return " | ".join(narration.describe(self._view(state)))

    def kind_of_mistake(self, state: Any, made: coaching.Move, better: coaching.Move) -> str:
        ours, best = (Move(*each.answers[0]) for each in (made, better))
        if ours.is_card and best.is_card:
            if ours.suit != best.suit:
                return "played a card of another suit"
            return f"played too {'high' if ours > best else 'low'} a card"
        chosen, wanted = ("a card" if each.is_card else name_of(each) for each in (ours, best))
        return f"chose another {chosen}" if chosen == wanted else f"chose {chosen} in place of {wanted}"

    def read_position(self, conditions: TableConfig, typed: Mapping[str, Any]) -> Any:
        raise BadInput(f"A position of {self.game.name} cannot be typed.")

    def following(self, state: Any) -> list[int]:
        return [(state.match.seat + step) % state.match.players for step in range(1, state.match.players)]

    def instruction(self, state: Any, move: coaching.Move) -> str:
        return f"choose {move.text}"

    def read_move(self, state: Any, text: str) -> coaching.Move:
        typed, moves = _words(text), self.moves(state)
        for fits in (str.__eq__, lambda word, start: (word.isalpha() and word.startswith(start)) or word == start):
            found = [move for move in moves if _matches(_words(move.text), typed, fits)]
            if len(found) == 1:
                return found[0]
        reason = f"may mean {' or '.join(each.text for each in found[:3])}" if found else "is not one of your moves"
        raise BadInput(f"{quoted(text)} {reason}.")

    def usual_move(self, state: Any) -> coaching.Move:
        return self.moves(state)[0]

    def offer(self, state: Any) -> str:
        texts = [move.text for move in self.moves(state)]
        more = f", and {len(texts) - _MOST_OFFERED} more" if len(texts) > _MOST_OFFERED else ""
        return f"You may choose: {', '.join(texts[:_MOST_OFFERED])}{more}."

    def is_in(self, state: Any, seat: int) -> bool:
        return True

    def scene(self, state: Any, seat: int) -> Scene:
        view, players = self.steps.onlook(state, seat), state.match.players
        seats = {
            each % players: narration.of_seat(view, each % players) for each in range(seat + 1, seat + 1 + players)
        }
        rows = {each: [[str(each + 1)], *zones.values()] for each, zones in seats.items()}
        return Scene(f"Turn {state.turn + 1}", ["seat", *seats[seat]], rows, narration.shared(view), {})

    def tell(self, state: Any, event: Event, who: str | None) -> str | None:
        if event.kind == EventKind.DEALT:  # the scene shows it
            return None
        text = narration.sentence(self.game.table_of(state), event, _HUMAN)  # type: ignore[attr-defined]
        return f"{text[0].upper()}{text[1:]}." if event.seat == NOBODY else f"{who or 'You'} {text}."


def _words(text: str) -> list[str]:
    words = re.findall(r"[^\s,]+", text.lower().translate(str.maketrans("♣♦♥♠", "cdhs")))
    return [re.sub(r"^t(?=[cdhs]?$)", "10", word) for word in words if word not in PARTS or word == words[0]]


def _matches(words: list[str], typed: list[str], fits: Any) -> bool:
    """Return whether the typed words fit a move's, whose first one, the name of its kind, may be left out."""
    return any(len(each) == len(typed) > 0 and all(map(fits, each, typed)) for each in (words, words[1:]))
