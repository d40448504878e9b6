"""What the network of `train` sees of a game in one file: its zones and counters, and how each move relates to them."""

from collections.abc import Callable
from typing import Any

from simulator.games.kit import card_sets
from simulator.games.kit.determinization import find_unseen, known_in
from simulator.games.kit.layout import ORDERED
from simulator.games.kit.moves import SEAT_PART, UNKNOWN, Move, has_part
from simulator.games.kit.observations import nth_of
from simulator.games.kit.zones import CODE, SLOT_SEERS, rank_set, suit_set
from simulator.jit.cache import digest_of
from simulator.jit.compiling import compiled
from simulator.jit.records import fixed
from simulator.kernel.bits import first, has_bit, index
from simulator.learning.feature_buffer import (
    MAX_CANDIDATES,
    ActiveFeatures,
    FeatureBuffer,
    add_candidate,
    add_features,
    new_feature_buffer,
)
from simulator.learning.features import Features
from simulator.learning.players import Goal

_VERSION = 1
_ZONES = _COUNTERS = 8  # only the first so many are shown, which keeps within MAX_FEATURES
_TRAINING_GAMES = 200_000


@compiled
def _add(inputs: ActiveFeatures, row: int, features: tuple[Any, ...]) -> int:
    """Add features whose rows start at `row`, and return the first row after them."""
    return add_features(inputs, (int(inputs.size), row), features)[1]


@compiled
def _card_at(view: Any, number: int, position: int) -> Move:
    """Return the card in a position of a pile, if there is one and the viewer knows it."""
    place = view._state.places[index(number)]
    if not (place.flags & ORDERED and place.size):
        return UNKNOWN
    slot = view._state.piles[index(number)].slots[index(position)]
    return Move(slot & CODE) if has_bit(slot >> SLOT_SEERS | place.seers, view.seat) else UNKNOWN


@compiled
def _describe_position(inputs: ActiveFeatures, view: Any) -> int:
    state, lookups = view._state, fixed(view._state).lookups
    inputs.size = 0
    row = _add(inputs, 0, (((view.turn // view.players, 24), (len(view.moves), 6)), (view.seat, 16)))
    for zone in range(min(len(lookups.zones), _ZONES)):
        span = lookups.zones[index(zone)]
        mine = nth_of(span, view, 0)
        size, top = state.places[mine].size, _card_at(view, mine, max(state.places[mine].size - 1, 0))
        following = state.places[mine if span.length else nth_of(span, view, 1)].size
        row = _add(inputs, row, (((size, 14), (following, 8)), (size // 4, 16), (top.rank, 16)))
    for counter in range(min(lookups.counter_count, _COUNTERS)):
        span = lookups.counters[index(counter)]
        mine = best = state.counters[nth_of(span, view, 0)]
        for distance in range(1, span.length or view.players):
            other = state.counters[nth_of(span, view, distance)]
            best = other if distance == 1 else max(best, other)
        row = _add(inputs, row, ((mine, 32), (best, 32), (max(mine - best + 8, 0), 17)))
    return row


@compiled
def _relations(cards: Any, move: Move) -> tuple[int, int, int]:
    """Return how many of a set's cards have the move's rank, and how many of its suit are lower and higher."""
    suit, lower = suit_set(move.suit), first(4 * move.rank)
    same_rank = card_sets.count(cards, rank_set(move.rank))
    return same_rank, card_sets.count(cards, suit & lower), card_sets.count(cards, suit & ~lower & ~rank_set(move.rank))


@compiled
def _describe_move(inputs: ActiveFeatures, row: int, view: Any, unseen: Any, move: Move) -> int:
    state, lookups = view._state, fixed(view._state).lookups
    names_seat = has_part(move.code, SEAT_PART)
    distance = (move.seat - view.seat) % view.players if names_seat else 0
    same, lower, higher = _relations(unseen, move)
    inputs.size = 0
    own = (view.moves._action_of(move), 256), ((move.rank, 16), (distance, 4))
    row = _add(inputs, row, (own[0], own[1], ((lower, 6), (higher, 6)), (same, 8)))
    for zone in range(min(len(lookups.zones), _ZONES)):
        span = lookups.zones[index(zone)]
        mine, named = nth_of(span, view, 0), state.places[nth_of(span, view, 0 if span.length else distance)]
        size = state.places[mine].size
        same, lower, higher = _relations(known_in(state.places[mine], view.seat), move)
        top, bottom = _card_at(view, mine, max(size - 1, 0)), _card_at(view, mine, 0)
        follows = move.suit == bottom.suit and bottom != UNKNOWN
        features = (
            ((same, 5), (lower + higher, 8)),
            ((lower, 3), (higher, 3), (size, 5), (follows, 2), (move.suit, 5)),
            ((move.suit == top.suit, 2), (move.rank == top.rank, 2), (follows, 2), (higher, 2), (move.rank, 16)),
            ((card_sets.count(known_in(named, view.seat), rank_set(move.rank)), 4), (named.size, 8)),
        )
        row = _add(inputs, row, features)
    for counter in range(min(lookups.counter_count, _COUNTERS)):
        span = lookups.counters[index(counter)]
        value = state.counters[nth_of(span, view, _cell_for(span, move, distance))]
        row = _add(
            inputs, row, (((value == move.rank, 2), (value == move.suit, 2), (value, 4)), ((value, 3), (move.rank, 16)))
        )
    return row


@compiled
def _cell_for(span: Any, move: Move, distance: int) -> int:
    """Return which of a counter's cells bears on a move: that of the seat that it names, of its suit, or its rank."""
    if not span.length:
        return distance
    return min(max(move.suit, 0) if span.length <= 4 else move.rank, span.length - 1)


@compiled
def _describe(buffer: FeatureBuffer, view: Any) -> None:
    """Fill the buffer. Of more moves than it holds, it takes a stretch that starts at random."""
    row, moves, unseen = _describe_position(buffer.position, view), view.moves, find_unseen(view._state, view.seat)
    skipped = view.random_below(len(moves) - MAX_CANDIDATES + 1) if len(moves) > MAX_CANDIDATES else 0
    buffer.count = 0
    for position, move in enumerate(moves):
        if skipped <= position < skipped + MAX_CANDIDATES:
            add_candidate(buffer, move.code, 0)
            _describe_move(buffer.moves[index(buffer.count - 1)].inputs, row, view, unseen, move)


def _make_policy(select: Callable[..., int]) -> dict[str, Callable[..., Any]]:
    def move(view: Any, goal: Goal = Goal.AUTO) -> Move:
        buffer = new_feature_buffer()
        buffer.goal = goal == Goal.SURVIVE
        _describe(buffer, view)
        return Move(buffer.moves[select(buffer, view, 0)].what)

    return {"move": move}


def features_for(name: str, view: Any, opponents: list[str]) -> Features[Any]:
    """Return the features of the game of this name, given any view of it and the strategies to measure against."""
    inputs, layout = ActiveFeatures(), view._state.layout
    rows = _describe_move(inputs, _describe_position(inputs, view), view, view._state.lookups.deck, UNKNOWN)
    meaning = layout.deck, layout.zones, layout.counters, layout.actions
    return Features(
        name,
        version=int(digest_of(_VERSION, meaning)[:7], 16),  # so that a model is refused once the zones have changed
        rows=rows,
        make_policy=_make_policy,
        opponent_pool={"self": 1, "random": 2},
        measured_against=opponents,
        default_games=lambda config: _TRAINING_GAMES,
    )
