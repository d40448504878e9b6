"""What a network sees of each move in Shiesta: my cards after it, the line of play that would follow, and its cost.

The features of up to LANES moves are worked out together, one move in each lane.
"""

from ctypes import Structure
from typing import Any

from simulator.games.shiesta.ranks import NO_RANK
from simulator.games.shiesta.strategies.lines import (
    I_GO_OUT,
    MOST_REPLIES,
    RIVAL_GOES_OUT,
    History,
    Holdings,
    Lines,
    apply_lays,
    chances_of,
    new_history,
    new_lines,
    predict_replies,
    start_lines,
)
from simulator.games.shiesta.strategies.lookahead import (
    CERTAIN,
    ME,
    NEXT,
    OTHER,
    PREVIOUS,
    SWAPPED,
    Line,
    set_cards_after,
)
from simulator.games.shiesta.strategies.roles import ROLES, cards_of, roles_of
from simulator.games.shiesta.view import PICK_UP, TRY_STOCK, Rules, View
from simulator.jit.compiling import compiled
from simulator.jit.records import fixed, on_stack
from simulator.jit.simd.lanes import (
    LANES,
    Lanes,
    any_lane,
    bit_counts,
    copy_where,
    from_array,
    highest_bits,
    lane_numbers,
    look_up,
    lowest_bits,
    maximum,
    minimum,
    quotients,
    repeated,
    union,
    where,
)
from simulator.kernel.bags import Bag, count_in, pairs_in, ranks_in, size_of
from simulator.kernel.bits import index, lowest
from simulator.learning.feature_buffer import Categorical, Cursor, FeatureBuffer, bucket_of, buckets
from simulator.learning.feature_lanes import (
    FeatureLanes,
    add_lane_features,
    buckets_of,
    distribute,
    new_feature_lanes,
)

_FIRST_MOVE_ROW, _FIRST_COST_ROW = 1_901, 4_240
_DESCRIBED_REPLIES = 3

# Where the buckets of some numbers start.
_CARDS_STARTS = (1, 2, 3, 4, 5, 6, 8, 11, 15, 22)
_FEW_STARTS = (1, 2, 3, 5, 9)
_PILE_STARTS = (1, 2, 3, 4, 6, 9, 14)
_CHANCE_STARTS = (1, 20, 56, 104, 168, CERTAIN - 16)
CARDS, FEW, PILE, CHANCE = (buckets(*each) for each in (_CARDS_STARTS, _FEW_STARTS, _PILE_STARTS, _CHANCE_STARTS))


class Zone(Structure):
    """My hand or my face-up row after each move: two sets of ranks, and then numbers of cards."""

    _fields_ = [(name, Lanes) for name in ("ranks", "pairs", "size", "wild", "glass", "burn", "attack")]


class Risks(Structure):
    """For ME, NEXT and PREVIOUS: the chance that each move's line ends with their taking the pile, as its bucket."""

    _fields_ = [("buckets", Lanes * (PREVIOUS + 1))]


@on_stack(Risks)
def new_risks() -> Risks:
    """Return an uninitialised record on the stack."""
    return Risks()


@compiled
def risk_of(risks: Risks, lane: int, who: int) -> Categorical:
    """Return one lane's risk that the pile goes to `who`, as a feature."""
    return risks.buckets[index(who)].values[index(lane)], len(_CHANCE_STARTS) + 1


@on_stack(Zone)
def _new_zone() -> Zone:
    return Zone()


@compiled
def add_move_features(buffer: FeatureBuffer, first: int, risks: Risks, line: Line, view: View) -> int:
    """Add the features of up to LANES moves from `first` on, and return how many each move has.

    `line` must hold the position. `risks` is set too, unless the moves are swaps.
    """
    what = count = is_partial = repeated(0)
    for lane in range(min(buffer.count - first, LANES)):
        move, is_here = buffer.moves[index(first + lane)], lane_numbers() == lane
        what, count = where(is_here, move.what, what), where(is_here, move.how, count)
        is_partial = where(is_here, move.how < view.copies(max(move.what, NO_RANK)), is_partial)
    is_swap, rank = buffer.moves[0].how == SWAPPED, maximum(what, NO_RANK)
    inputs, hand, row, lines, history = new_feature_lanes(), _new_zone(), _new_zone(), new_lines(), new_history()
    _set_zones(hand, row, line, view, what, count, is_swap)
    start_lines(lines, history, line, view, what)
    run = _make_moves(lines, history.holdings[0], line, view, hand, row, what, count)

    role, stock = roles_of(line.roles, what), view.stock_size
    card = cards_of(role, rank)
    made = (
        (card, (where(is_swap, 3 + view.rules.table_size - row.size, minimum(maximum(count - 1, 0), 2)), 6)),
        (card, (is_swap, 2), ((stock > 0) + (stock > 2 * view.players) + (stock > 5 * view.players), 4)),
        ((role, ROLES), bucket_of(PILE, view.pile_size)),
        ((role, ROLES), bucket_of(FEW, line.before.places[1].cards)),
        ((lines.top, 16), (run, 4)),
    )
    cursor = add_lane_features(inputs, (0, _FIRST_MOVE_ROW), made)
    cursor = _add_own_cards(inputs, cursor, history.holdings[0], view, hand, row)
    if not is_swap:
        pile = buckets_of(_PILE_STARTS, where(lines.top, view.pile_size + count, 0))
        cursor = _add_replies(inputs, cursor, lines, history, line, view)
        cursor = _add_outcomes(inputs, cursor, risks, lines, history.holdings[0], line, pile)
    size, _ = _add_cost(inputs, (cursor[0], _FIRST_COST_ROW), view, rank, is_partial, is_swap)
    distribute(inputs, size, buffer, first)
    return size


@compiled
def _set_zones(hand: Zone, row: Zone, line: Line, view: View, what: Lanes, count: Lanes, is_swap: bool) -> None:
    """Set my hand and my face-up row to what each move leaves, before I draw."""
    me, rank = view._state.players[index(view.seat)], maximum(what, NO_RANK)
    face_up, taken = me.row if is_swap else me.face_up, where(is_swap, 1, count)
    from_hand = minimum(taken, look_up(from_array(me.hand.count), rank))
    _set_zone(hand, view.rules, me.hand, rank, -from_hand)
    _set_zone(row, view.rules, face_up, rank, where(is_swap, 1, from_hand - taken))
    if any_lane(what == PICK_UP.rank):
        set_cards_after(line, view, PICK_UP.rank, PICK_UP.count)
        with_pile, none = _new_zone(), repeated(0)
        _set_zone(with_pile, view.rules, line.hand, none, none)
        copy_where(what == PICK_UP.rank, hand, with_pile)
        _set_zone(with_pile, view.rules, line.row, none, none)
        copy_where(what == PICK_UP.rank, row, with_pile)


@compiled
def _set_zone(zone: Zone, rules: Rules, bag: Bag, rank: Lanes, change: Lanes) -> None:
    """Set a zone to the cards in `bag`, with the copies of each lane's rank changed by `change`."""
    card, left = 1 << rank, look_up(from_array(bag.count), rank) + change
    # `rules.ranks` removes nothing, but without it LLVM copies each set into the lanes one at a time.
    zone.ranks[:] = ranks_in(bag) & rules.ranks & ~card | where(left > 0, card, 0)
    zone.pairs[:] = pairs_in(bag) & rules.ranks & ~card | where(left > 1, card, 0)
    zone.size[:] = size_of(bag) + change
    zone.wild[:] = count_in(bag, rules.wild_ranks) + where(card & rules.wild_ranks, change, 0)
    zone.glass[:] = count_in(bag, rules.glass_ranks) + where(card & rules.glass_ranks, change, 0)
    zone.burn[:] = count_in(bag, rules.burn_ranks) + where(card & rules.burn_ranks, change, 0)
    zone.attack[:] = count_in(bag, rules.attack_ranks) + where(card & rules.attack_ranks, change, 0)


@compiled
def _make_moves(
    lines: Lines, mine: Holdings, line: Line, view: View, hand: Zone, row: Zone, what: Lanes, count: Lanes
) -> Lanes:
    """Make each move in its line, and return how many cards of one rank then lie on top."""
    rules, centre = view.rules, view._state.centre
    is_lay, tries_stock, face_down = count > 0, what == TRY_STOCK.rank, line.before.places[0].face_down
    drawn = where(is_lay, maximum(minimum(view.stock_size, rules.hand_size - hand.size), 0), 0)
    mine.zone[:], mine.pairs[:], mine.unknown[:] = where(tries_stock, 0, hand.ranks), hand.pairs, drawn + tries_stock
    mine.row[:], mine.face_down[:], mine.cards[:] = row.ranks, face_down, hand.size + drawn + row.size + face_down
    card, run = where(is_lay, 1 << what, 0), where(is_lay, where(what == centre.run_rank, centre.run, 0) + count, 0)
    makes_four = (run >= 4) & (card & rules.attack_ranks == 0) & rules.four_burns
    # The empty set, laid as a card, clears the top and passes the turn, which is what picking up does.
    skips = count - line.seats * quotients(count, line.seats) if rules.skip_each else repeated(1)
    apply_lays(lines, view, mine, card, skips, makes_four)
    stays = tries_stock | (count == SWAPPED)
    lines.place[:], lines.top[:] = where(stays, 0, lines.place), where(stays, view.top, lines.top)
    return where(lines.top, run, 0)


@compiled
def _add_own_cards(inputs: FeatureLanes, cursor: Cursor, mine: Holdings, view: View, hand: Zone, row: Zone) -> Cursor:
    rules, row_size, has_stock = view.rules, (row.size, 4), (view.stock_size > 0, 2)
    zone = where(hand.ranks, hand.ranks, row.ranks)
    counts = (
        ((hand.wild, 3), (hand.glass, 3), (hand.burn, 3), (hand.attack, 3)),
        (buckets_of(_CARDS_STARTS, hand.size), (mine.unknown, 3), has_stock),
        ((bit_counts(hand.ranks), 10), row_size, has_stock),
        ((lowest_bits(zone & rules.ranked) - 2, 14), (bit_counts(zone) - 1, 4)),
        ((highest_bits(zone & rules.ranked) - 2, 14), (bit_counts(zone & rules.free), 3)),
        (free_roles(rules, row.ranks), row_size),
        (buckets_of(_FEW_STARTS, hand.size), row_size, (mine.face_down, 4)),
    )
    sets = ranked_thirds(rules, hand.ranks) + ranked_thirds(rules, hand.pairs) + ranked_thirds(rules, row.ranks)
    return add_lane_features(inputs, cursor, counts + sets)


@compiled
def _add_replies(
    inputs: FeatureLanes, cursor: Cursor, lines: Lines, history: History, line: Line, view: View
) -> Cursor:
    """Play the lines to their ends, and add the features of their first replies."""
    who, cards, has_moved = repeated(0), repeated(0), repeated(1)
    for depth in range(MOST_REPLIES):
        is_open = lines.chance != 0
        reply = predict_replies(lines, history, line, view)
        if depth < _DESCRIBED_REPLIES:
            who, cards = where(has_moved, reply.who, who), where(has_moved, reply.cards, cards)
            stuck, rank = where(is_open, reply.stuck, 0), where(reply.is_made, reply.rank, NO_RANK)
            risk = where(is_open, buckets_of(_CHANCE_STARTS, stuck)[0], 7)
            replies = (
                ((who, 4), (risk, 8), buckets_of(_FEW_STARTS, cards)),
                (cards_of(roles_of(line.roles, rank), rank), (stuck > 0, 2), (who == ME, 2)),
            )
            cursor, has_moved = add_lane_features(inputs, cursor, replies), reply.is_made
        else:
            lines.chance[:] = where(lines.chance < CERTAIN // 8, 0, lines.chance)
            if not any_lane(lines.chance):
                break
    return cursor


@compiled
def _add_outcomes(
    inputs: FeatureLanes,
    cursor: Cursor,
    risks: Risks,
    lines: Lines,
    mine: Holdings,
    line: Line,
    pile: tuple[Lanes, int],
) -> Cursor:
    """Add the features of how the lines end, and set `risks`."""
    to_me, to_next, to_previous = _outcome(lines, ME), _outcome(lines, NEXT), _outcome(lines, PREVIOUS)
    risks.buckets[ME][:], risks.buckets[NEXT][:], risks.buckets[PREVIOUS][:] = to_me[0], to_next[0], to_previous[0]
    before = line.before
    endings = (
        (to_me, pile),
        (to_next, pile),
        (to_previous, pile),
        (to_me, buckets_of(_FEW_STARTS, mine.cards)),
        (to_next, bucket_of(FEW, before.places[1].cards)),
        (to_previous, bucket_of(FEW, before.places[index(line.seats - 1)].cards)),
        _outcome(lines, OTHER),
        (_outcome(lines, I_GO_OUT), _outcome(lines, RIVAL_GOES_OUT)),
    )
    return add_lane_features(inputs, cursor, endings)


@compiled
def _outcome(lines: Lines, outcome: int) -> tuple[Lanes, int]:
    return buckets_of(_CHANCE_STARTS, chances_of(lines, outcome))


@compiled
def _add_cost(
    inputs: FeatureLanes, cursor: Cursor, view: View, rank: Lanes, is_partial: Lanes, is_swap: bool
) -> Cursor:
    """Add a move's cost beside the cheapest one's, which is hard to learn from the cards while the stock is deep."""
    stock, players = view.stock_size, view.players
    costs = from_array(fixed(view._state).rules.cost)
    cost, legal_costs = look_up(costs, rank), union(where(view.legal & 1 << lane_numbers(), 1 << costs, 0))
    cheaper, dearer = legal_costs & (1 << cost) - 1, legal_costs >> cost + 1
    phase = (4 if is_swap else (stock > 0) + (stock >= 2 * players) + (stock >= 6 * players), 5)
    is_free = (1 << rank & view.rules.free != 0, 2)
    compared = (
        (phase, (where(rank, minimum(bit_counts(where(is_swap, dearer, cheaper)), 3), 4), 5), is_free),
        (phase, (where(rank, cost - lowest(legal_costs), -1), 14)),
        (phase, (where(rank, is_partial, 0), 2), is_free, (where(rank, quotients(cost, 3), 4), 5)),
        (phase, (where(rank, cheaper != 0, 0), 2), (view.still_in - 2, 5), (view.rules.play_out, 2)),
    )
    return add_lane_features(inputs, cursor, compared)


@compiled
def ranked_thirds(rules: Rules, ranks: Lanes | int) -> tuple[Any, ...]:
    """Return three features, for the low, the middle and the high ranked cards of a set."""
    ranked = ranks & rules.ranked
    return (ranked >> 2 & 31, 32), (ranked >> 7 & 15, 16), (ranked >> 11 & 15, 16)


@compiled
def free_roles(rules: Rules, ranks: Lanes | int) -> tuple[Any, ...]:
    """Return the cross of whether a set of ranks has a card of each free role."""
    return (
        (ranks & rules.wild_ranks != 0, 2),
        (ranks & rules.glass_ranks != 0, 2),
        (ranks & rules.burn_ranks != 0, 2),
        (ranks & rules.attack_ranks != 0, 2),
    )
