"""What a network sees of Shiesta: the candidate moves and the position. `move_features.py` adds what follows each."""

from simulator.games.shiesta.ranks import Rank
from simulator.games.shiesta.strategies.lookahead import SWAPPED, Holding, Line, init_line, new_line
from simulator.games.shiesta.strategies.move_features import (
    CARDS,
    FEW,
    add_move_features,
    free_roles,
    new_risks,
    ranked_thirds,
)
from simulator.games.shiesta.view import PICK_UP, TRY_STOCK, Rules, View
from simulator.jit.compiling import compiled
from simulator.jit.simd.lanes import LANES
from simulator.kernel.bags import Bag, count_in, ranks_in, size_of
from simulator.kernel.bits import each, how_many, index, rarely
from simulator.learning.feature_buffer import (
    ActiveFeatures,
    Cross,
    Cursor,
    FeatureBuffer,
    add_candidate,
    add_features,
    bucket_of,
    buckets,
)
from simulator.learning.players import Goal

VERSION = 1
ROWS = 4_560

_HIGH_RANKS = sum(1 << rank for rank in range(Rank.JACK, Rank.ACE + 1))

STOCK = buckets(1, 2, 3, 5, 8, 12, 18, 27, 45)
_TURN = buckets(1, 60, 120, 240)


@compiled
def list_lays(buffer: FeatureBuffer, view: View) -> None:
    """List the candidates: one copy of each legal rank, all, all but one, or enough for four; the pile; the stock."""
    buffer.count = 0
    for rank in each(view.legal):
        held, to_four = view.copies(rank), (4 - view.run(rank)) * view.rules.four_burns
        add_candidate(buffer, rank, held)
        _add_if(buffer, held > 1, rank, 1)
        _add_if(buffer, held > 2, rank, held - 1)
        if rarely(held > 3) and 1 < to_four < held - 1:
            add_candidate(buffer, rank, to_four)
    if view.may_pick_up:
        add_candidate(buffer, PICK_UP.rank, PICK_UP.count)
    if view.may_try_stock:
        add_candidate(buffer, TRY_STOCK.rank, TRY_STOCK.count)


@compiled
def _add_if(buffer: FeatureBuffer, condition: bool, rank: int, count: int) -> None:
    """Add a candidate if `condition` holds, without a branch, which the processor could not predict."""
    add_candidate(buffer, rank, count)
    buffer.count -= not condition


@compiled
def list_swaps(buffer: FeatureBuffer, view: View) -> None:
    """List a candidate for each rank that may go into the face-up row."""
    buffer.count = 0
    for rank in each(view.legal):
        add_candidate(buffer, rank, SWAPPED)


@compiled
def goal_now(view: View, goal: int) -> int:
    """Return WIN or SURVIVE. Once someone has won, only the loss is left to play for."""
    return int((view.still_in < view.players) | (goal == Goal.SURVIVE) | (goal == Goal.AUTO) & view.rules.play_out)


@compiled
def describe(buffer: FeatureBuffer, view: View, goal: int) -> None:
    """Add the features of the position, and of each candidate move."""
    buffer.goal = goal_now(view, goal)
    line = new_line()
    init_line(line, view)
    add_position(buffer.position, line, view, buffer.goal, view.turn)
    for first in range(0, buffer.count, LANES):
        add_move_features(buffer, first, new_risks(), line, view)


@compiled
def add_position(inputs: ActiveFeatures, line: Line, view: View, goal: int, turn: int) -> Cursor:
    """Add the features that all moves share: the rules, the pile, and what is known of three rivals."""
    rules, pile = view.rules, view._state.centre.pile
    fewest, most = 99, 0
    for place in range(1, line.seats):
        cards = line.before.places[index(place)].cards
        fewest, most = min(fewest, cards), max(most, cards)
    still_in, sought = (view.still_in - 2, 5), (goal, 2)
    burning = (rules.four_burns, 2), (rules.burn_again, 2), (rules.burn_on_low, 2)
    roles = (
        (rules.attack_ranks != 0, 2),
        (rules.low_ranks != 0, 2),
        (rules.skip_ranks != 0, 2),
        (rules.reverse_ranks | rules.low_ranks * rules.low_reverses != 0, 2),
    )
    taking = (rules.voluntary_pickup, 2), (rules.attack_skips, 2), (rules.stock_try, 2), (rules.face_up_pickup, 2)
    features = (
        (sought, (rules.play_out, 2), still_in),
        (bucket_of(STOCK, view.stock_size), still_in),
        bucket_of(_TURN, turn),
        ((rules.equal, 2), burning),
        (roles, (how_many(rules.free), 5)),
        (taking, (rules.hand_with_face_up, 2)),
        ((rules.hand_size - 1, 7), (rules.decks - 1, 3)),
        (sought, bucket_of(CARDS, fewest)),
        (sought, bucket_of(CARDS, most)),
        _free_cards(view.rules, line.unseen),
        (
            bucket_of(FEW, line.unseen_size // 2),
            (count_in(line.unseen, rules.ranked & _HIGH_RANKS) * line.per_unseen >> 18, 6),
        ),
        _free_cards(view.rules, pile),
    )
    cursor = add_features(inputs, (0, 0), features + ranked_thirds(view.rules, ranks_in(pile)))
    cursor = _add_rival(inputs, cursor, line, view, line.before.places[1])
    if line.seats > 2:
        cursor = _add_rival(inputs, cursor, line, view, line.before.places[index(line.seats - 1)])
    if line.seats > 3:
        cursor = _add_rival(inputs, cursor, line, view, line.before.places[2])
    return cursor


@compiled
def _add_rival(inputs: ActiveFeatures, cursor: Cursor, line: Line, view: View, holding: Holding) -> Cursor:
    player = view._state.players[index(holding.seat)]
    held, row_size = holding.unknown + size_of(player.seen), (size_of(player.face_up), 4)
    counts = (
        _free_cards(view.rules, player.seen),
        (free_roles(view.rules, holding.row), row_size),
        (bucket_of(CARDS, held), (holding.unknown, 6)),
        (bucket_of(FEW, held), row_size, (holding.face_down, 4)),
        ((how_many(holding.zone) + holding.unknown, 11), (view.stock_size > 0, 2)),
    )
    return add_features(
        inputs, cursor, counts + ranked_thirds(view.rules, holding.zone) + ranked_thirds(view.rules, holding.row)
    )


@compiled
def _free_cards(rules: Rules, bag: Bag) -> Cross:
    return (
        (count_in(bag, rules.wild_ranks), 3),
        (count_in(bag, rules.glass_ranks), 3),
        (count_in(bag, rules.burn_ranks), 3),
        (count_in(bag, rules.attack_ranks), 3),
    )
