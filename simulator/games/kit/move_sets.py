"""Sets of moves, as bit sets of their action numbers. They are passed in registers, and allocate nothing."""

import math
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from simulator.games.kit.layout import Layout
from simulator.games.kit.moves import CARDS, KIND_BITS, Move
from simulator.games.kit.zones import Cards
from simulator.jit.compiling import compiled, compiled_as
from simulator.jit.protocols import StructSequence, for_instances_of
from simulator.kernel.bits import each, has_bit, how_many, index, is_within, nth, only

NO_ACTION = -1


class Moves(StructSequence[Move]):
    """Moves as a sequence, without repeats: cards from the lowest up, and then the other kinds."""

    if TYPE_CHECKING:  # `move_set_functions` adds a field for each word of the bit set, and these

        @property
        def _words(self) -> tuple[int, ...]: ...
        def _action_of(self, move: Move) -> int: ...
        def _with_cards(self, cards: int) -> Self: ...
        def _with_action(self, action: int) -> Self: ...
        def _union(self, other: Self) -> Self: ...

    def _with(self, move: Move) -> Self:
        if move.is_card:
            return self._with_cards(only(move.code))
        action = self._action_of(move)
        if action == NO_ACTION:
            _refuse_move(move)
        return self._with_action(action)

    def _with_all(self, moves: Iterable[Move]) -> Self:
        return _joined(self, moves)

    def _size(self) -> int:
        size = 0
        for word in self._words:
            size += how_many(word)
        return size

    def _has_any(self) -> bool:
        bits = 0
        for word in self._words:
            bits |= word
        return bits != 0

    def _holds(self, wanted: Move) -> bool:
        action = self._action_of(wanted)
        return action != NO_ACTION and has_bit(self._words[index(action >> 6)], action & 63)

    def _at(self, position: int) -> Move:
        skipped = 0
        for word in self._words:
            if position < how_many(word):
                return self._item(skipped + nth(word, position))
            position -= how_many(word)
            skipped += 64
        raise IndexError

    def _numbers(self, buffer: Any) -> tuple[int, int]:
        count = 0
        for word in range(1, len(self._words)):
            for action in each(self._words[index(word)]):
                buffer.numbers[index(count)] = 64 * word + action
                count += 1
        return self._words[0], count

    def __str__(self) -> str:
        return repr(list(self))

    def __contains__(self, wanted: object) -> bool:
        return isinstance(wanted, Move) and self._holds(wanted)


def _raise_without_name(move: Move) -> None:
    raise ValueError("that is no move of this game")


@compiled_as(_raise_without_name)
def _refuse_move(move: Move) -> None:
    raise ValueError(f"{move!r} is no move of this game. Declare its kind, with these values, at the top of the file")


@for_instances_of(Cards, lambda moves, cards: moves._with_cards(cards._bits))
def _joined(moves: Any, others: Iterable[Move]) -> Any:
    for move in others:
        moves = moves._with(move)
    return moves


@compiled
def _offset(move: Move, strides: Any) -> int:
    """Return the sum of a move's parts, each times its stride. They are in the order of PARTS."""
    card, rank, suit, seat, count, number = strides
    offset = card * move.card.code + rank * move.rank + suit * move.suit
    return offset + seat * move.seat + count * move.count + number * move.number


def move_set_functions(layout: Layout) -> tuple[Callable[[Any, int], Any], Callable[[int], Move]]:
    """Return two compiled functions of a layout.

    The first takes a state and a mask of 0 or -1, and returns its legal `Moves`. The second returns an action's move.
    """
    codes = np.array([move.code for move in layout.actions])
    starts = {move.kind.code: (action, move) for action, move in reversed(list(enumerate(layout.actions)))}
    kinds = tuple(
        (kind, starts[kind][0] - _offset(starts[kind][1], strides), strides)
        for kind, strides in ((kind, tuple(layout.strides_of(kind))) for kind in layout.kinds)
    )

    @layout.compiled
    def move_of(action: int) -> Move:
        return Move(action if action < CARDS else int(codes[index(action)]))

    def item(self: Moves, number: int) -> Move:
        return move_of(number)

    def action_of(self: Moves, move: Move) -> int:
        if move.is_card:
            return move.code
        action = NO_ACTION
        for kind, start, strides in kinds:
            if move.code & KIND_BITS == kind:
                action = start + _offset(move, strides)
        return action if is_within(action, len(codes)) and codes[index(action)] == move.code else NO_ACTION

    # A struct has a fixed number of fields, so what touches each word is written out.
    words, namespace = range(math.ceil(len(codes) / 64)), {"__name__": __name__, "only": only}

    def for_each_word(parameters: str, word: Callable[[int], str], make: str = "Moves") -> Any:
        return eval(f"lambda {parameters}: {make}({''.join(f'{word(each)}, ' for each in words)})", namespace)

    namespace["Moves"] = layout.struct(
        Moves,
        __annotations__={f"_word{each}": int for each in words},
        _Buffer=layout.buffer,
        _item=item,
        _action_of=action_of,
        _words=property(for_each_word("self", lambda at: f"self._word{at}", make="")),
        _union=for_each_word("self, other", lambda at: f"self._word{at} | other._word{at}"),
        _with_cards=for_each_word("self, cards", lambda at: f"self._word{at} | {0 if at else 'cards'}"),
        _with_action=for_each_word("self, action", lambda at: f"self._word{at} | only(action - {64 * at})"),
    )
    return layout.compiled(for_each_word("state, mask", lambda at: f"state.legal[{at}] & mask")), move_of
