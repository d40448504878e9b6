"""What a network sees of Shiesta: the position, its cards after each move, and the line of play that would follow."""

from simulator.games.shiesta.ranks import NO_RANK, Rank
from simulator.games.shiesta.strategies.lookahead import (
    CERTAIN,
    I_GO_OUT,
    ME,
    NEXT,
    OTHER,
    PREVIOUS,
    RIVAL_GOES_OUT,
    Holding,
    Line,
    apply_lay,
    chance_of,
    init_line,
    new_line,
    pass_turn,
    predict_reply,
    start_line,
)
from simulator.games.shiesta.strategies.roles import ROLES, card_of, role_of
from simulator.games.shiesta.view import PICK_UP, TRY_STOCK, Rules, View, cheapest
from simulator.jit.compiling import compiled
from simulator.jit.records import copy_record
from simulator.kernel.bags import SLOTS, Bag, copies, count_in, put, put_all, ranks_in, size_of, take
from simulator.kernel.bits import bit, each, has_bit, highest, how_many, index, lowest, within
from simulator.learning.feature_buffer import (
    ActiveFeatures,
    Candidate,
    Categorical,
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
_FIRST_MOVE_ROW, _FIRST_COST_ROW = 1_901, 4_240

SWAPPED = -1  # in place of a count: the card goes into the face-up row

_DESCRIBED_REPLIES, _PREDICTED_REPLIES = 3, 6

_HIGH_RANKS = sum(1 << rank for rank in range(Rank.JACK, Rank.ACE + 1))

_CARDS = buckets(1, 2, 3, 4, 5, 6, 8, 11, 15, 22)
_FEW = buckets(1, 2, 3, 5, 9)
PILE = buckets(1, 2, 3, 4, 6, 9, 14)
STOCK = buckets(1, 2, 3, 5, 8, 12, 18, 27, 45)
CHANCE = buckets(1, 20, 56, 104, 168, CERTAIN - 16)
_TURN = buckets(1, 60, 120, 240)


@compiled
def list_lays(buffer: FeatureBuffer, view: View) -> None:
    """List the candidates: one copy of each legal rank, all, all but one, or enough for four; the pile; the stock."""
    buffer.count = 0
    for rank in each(view.legal):
        held, to_four = view.copies(rank), (4 - view.run(rank)) * view.rules.four_burns
        add_candidate(buffer, rank, held)
        if held > 1:
            add_candidate(buffer, rank, 1)
            if held > 2:
                add_candidate(buffer, rank, held - 1)
            if 1 < to_four < held - 1:
                add_candidate(buffer, rank, to_four)
    if view.may_pick_up:
        add_candidate(buffer, PICK_UP.rank, PICK_UP.count)
    if view.may_try_stock:
        add_candidate(buffer, TRY_STOCK.rank, TRY_STOCK.count)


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
    for place in range(buffer.count):
        add_move_features(buffer.moves[index(place)], line, view)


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
        (sought, bucket_of(_CARDS, fewest)),
        (sought, bucket_of(_CARDS, most)),
        _free_cards(view.rules, line.unseen),
        (
            bucket_of(_FEW, line.unseen_size // 2),
            (count_in(line.unseen, rules.ranked & _HIGH_RANKS) * line.per_unseen >> 18, 6),
        ),
        _free_cards(view.rules, pile),
    )
    cursor = add_features(inputs, (0, 0), features + _ranked(view, ranks_in(pile)))
    for rival in range(min(line.seats - 1, 3)):
        holding = line.before.places[index(line.seats - 1 if rival == 1 else 1 + rival // 2)]
        cursor = _add_rival(inputs, cursor, line, view, holding)
    return cursor


@compiled
def _add_rival(inputs: ActiveFeatures, cursor: Cursor, line: Line, view: View, holding: Holding) -> Cursor:
    player = view._state.players[index(holding.seat)]
    held, row_size = holding.unknown + size_of(player.seen), (size_of(player.face_up), 4)
    counts = (
        _free_cards(view.rules, player.seen),
        (_free_roles(view.rules, holding.row), row_size),
        (bucket_of(_CARDS, held), (holding.unknown, 6)),
        (bucket_of(_FEW, held), row_size, (holding.face_down, 4)),
        ((how_many(holding.zone) + holding.unknown, 11), (view.stock_size > 0, 2)),
    )
    return add_features(inputs, cursor, counts + _ranked(view, holding.zone) + _ranked(view, holding.row))


@compiled
def add_move_features(move: Candidate, line: Line, view: View) -> Cursor:
    """Add the features of a move, and leave `line` at the end of the play that is predicted to follow it."""
    rank, count, rules, stock = move.what, move.how, view.rules, view.stock_size
    role, is_swap = role_of(line.roles, rank), count == SWAPPED
    run = start_with_move(line, view, rank, count)
    pile = view.pile_size + count if line.top else 0
    card = card_of(line.roles, rank)
    to_choose = rules.table_size - size_of(line.row)
    made = (
        (card, (3 + to_choose if is_swap else min(max(count - 1, 0), 2), 6)),
        (card, (is_swap, 2), ((stock > 0) + (stock > 2 * view.players) + (stock > 5 * view.players), 4)),
        ((role, ROLES), bucket_of(PILE, view.pile_size)),
        ((role, ROLES), bucket_of(_FEW, line.before.places[1].cards)),
        ((line.top, 16), (run, 4)),
    )
    cursor = add_features(move.inputs, (0, _FIRST_MOVE_ROW), made)
    cursor = _add_own_cards(move.inputs, cursor, line, view)
    if not is_swap:
        cursor = _add_line(move.inputs, cursor, line, view, pile)
    return _add_cost(move.inputs, (cursor[0], _FIRST_COST_ROW), line, view, rank, count)


@compiled
def _add_cost(inputs: ActiveFeatures, cursor: Cursor, line: Line, view: View, rank: int, count: int) -> Cursor:
    """Add a move's cost beside the cheapest one's, which is hard to learn from the cards while the stock is deep."""
    is_card, is_swap, stock, players = rank > 0, count == SWAPPED, view.stock_size, view.players
    rank = within(max(rank, NO_RANK), SLOTS)
    cost = within(view.cost(rank), SLOTS)
    cheaper, dearer = how_many(line.legal_costs & bit(cost) - 1), how_many(line.legal_costs >> cost + 1)
    phase = (4 if is_swap else (stock > 0) + (stock >= 2 * players) + (stock >= 6 * players), 5)
    is_free = (has_bit(view.rules.free, rank), 2)
    costs = (
        (phase, (min(dearer if is_swap else cheaper, 3) if is_card else 4, 5), is_free),
        (phase, (cost - lowest(line.legal_costs) if is_card else -1, 14)),
        (phase, (is_card & (count < view.copies(rank)), 2), is_free, (cost // 3 if is_card else 4, 5)),
        (phase, (is_card & (cheaper > 0), 2), (view.still_in - 2, 5), (view.rules.play_out, 2)),
    )
    return add_features(inputs, cursor, costs)


@compiled
def start_with_move(line: Line, view: View, rank: int, count: int) -> int:
    """Start a line of play with this move, and return how many cards of one rank then lie on top."""
    me, rules = view._state.players[index(view.seat)], view.rules
    copy_record(line.hand, me.hand)
    copy_record(line.row, me.row if count == SWAPPED else me.face_up)
    drawn = 0
    if count == SWAPPED:
        take(line.hand, rank, 1)
        put(line.row, rank, 1)
    elif count:
        take(line.row, rank, max(count - copies(line.hand, rank), 0))
        take(line.hand, rank, count)
        drawn = max(min(view.stock_size, rules.hand_size - size_of(line.hand)), 0)
    elif rank == PICK_UP.rank:
        put_all(line.hand, view._state.centre.pile)
        if rules.face_up_pickup and not view.hand:
            put(line.hand, cheapest(view, ranks_in(line.row)), 1)
            take(line.row, cheapest(view, ranks_in(line.row)), 1)
    start_line(line, view, drawn)
    if count > 0:
        run = view.run(rank) + count
        apply_lay(line, view, rank, count, rules.four_burns and run >= 4 and not has_bit(rules.attack_ranks, rank))
        return run if line.top else 0
    if rank == PICK_UP.rank:
        line.top = 0
        pass_turn(line, 1)
    elif rank == TRY_STOCK.rank:
        line.now.places[0].zone, line.now.places[0].unknown = 0, 1
    return 0


@compiled
def _add_own_cards(inputs: ActiveFeatures, cursor: Cursor, line: Line, view: View) -> Cursor:
    mine, hand, row = line.now.places[0], ranks_in(line.hand), ranks_in(line.row)
    held, row_size, has_stock = size_of(line.hand), (size_of(line.row), 4), (view.stock_size > 0, 2)
    zone = hand if hand else row
    ranked = zone & view.rules.ranked
    counts = (
        _free_cards(view.rules, line.hand),
        (bucket_of(_CARDS, held), (mine.unknown, 3), has_stock),
        ((how_many(hand), 10), row_size, has_stock),
        ((lowest(ranked) - 2, 14), (how_many(zone) - 1, 4)),
        ((highest(ranked) - 2, 14), (how_many(zone & view.rules.free), 3)),
        (_free_roles(view.rules, row), row_size),
        (bucket_of(_FEW, held), row_size, (mine.face_down, 4)),
    )
    return add_features(inputs, cursor, counts + _ranked(view, hand) + _ranked(view, mine.pairs) + _ranked(view, row))


@compiled
def _add_line(inputs: ActiveFeatures, cursor: Cursor, line: Line, view: View, pile_size: int) -> Cursor:
    for _ in range(_DESCRIBED_REPLIES):
        holding, stuck, rank = line.now.places[index(line.place)], 7, NO_RANK
        is_at_risk = False
        if line.chance:
            chance, rank = predict_reply(line, view)
            stuck, is_at_risk = bucket_of(CHANCE, index(chance))[0], chance > 0
        replies = (
            ((holding.who, 4), (stuck, 8), bucket_of(_FEW, index(holding.cards))),
            (card_of(line.roles, index(rank)), (is_at_risk, 2), (holding.who == ME, 2)),
        )
        cursor = add_features(inputs, cursor, replies)
    for further in range(_PREDICTED_REPLIES - _DESCRIBED_REPLIES):
        if line.chance < (CERTAIN // 8 if further else 1):
            break
        predict_reply(line, view)
    pile, before = bucket_of(PILE, pile_size), line.before
    to_me, to_next, to_previous = outcome_of(line, ME), outcome_of(line, NEXT), outcome_of(line, PREVIOUS)
    endings = (
        (to_me, pile),
        (to_next, pile),
        (to_previous, pile),
        (to_me, bucket_of(_FEW, line.now.places[0].cards)),
        (to_next, bucket_of(_FEW, before.places[1].cards)),
        (to_previous, bucket_of(_FEW, before.places[index(line.seats - 1)].cards)),
        outcome_of(line, OTHER),
        (outcome_of(line, I_GO_OUT), outcome_of(line, RIVAL_GOES_OUT)),
    )
    return add_features(inputs, cursor, endings)


@compiled
def outcome_of(line: Line, outcome: int) -> Categorical:
    """Return the chance of one of a line's outcomes, as a feature."""
    return bucket_of(CHANCE, chance_of(line, outcome))


@compiled
def _ranked(view: View, ranks: int) -> tuple[Categorical, Categorical, Categorical]:
    """Return three features, for the low, the middle and the high ranked cards of a set."""
    ranks &= view.rules.ranked
    return (ranks >> 2 & 31, 32), (ranks >> 7 & 15, 16), (ranks >> 11 & 15, 16)


@compiled
def _free_roles(rules: Rules, ranks: int) -> Cross:
    return (
        (ranks & rules.wild_ranks != 0, 2),
        (ranks & rules.glass_ranks != 0, 2),
        (ranks & rules.burn_ranks != 0, 2),
        (ranks & rules.attack_ranks != 0, 2),
    )


@compiled
def _free_cards(rules: Rules, bag: Bag) -> Cross:
    return (
        (count_in(bag, rules.wild_ranks), 3),
        (count_in(bag, rules.glass_ranks), 3),
        (count_in(bag, rules.burn_ranks), 3),
        (count_in(bag, rules.attack_ranks), 3),
    )
