"""What a network sees of Abroasta: who is near to finishing, which cards are still to come, and the piles."""

from simulator.games.abroasta.ranks import ACE, FOUR, KING, OPEN
from simulator.games.abroasta.view import LARGEST, SMALLEST, WAIT, SlapView, View
from simulator.jit.compiling import compiled
from simulator.kernel.bits import bit, each, how_many, index, lowest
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

VERSION = 1
ROWS = 2_916
_FIRST_MOVE_ROW, _FIRST_SLAP_ROW = 1_200, 2_245

_SLAP_CANDIDATES = 4  # the slap chooses among so many of the smallest-looking piles

_CARDS = buckets(2, 3, 4, 5, 6, 8, 10, 13, 18, 27, 40)
_FEW = buckets(2, 3, 5, 8)
_COPIES = buckets(1, 2, 3, 5, 8)
_PILE = buckets(2, 3, 4, 6, 8, 10, 13, 16, 20, 26, 39)
_GAP = buckets(1, 2, 3, 4, 5, 7, 9, 12, 16, 22, 32)
_NO_PILE = 999


@compiled
def list_reaches(buffer: FeatureBuffer, view: View) -> None:
    """List the candidates: each legal move, on either pile where that could come to matter, and waiting."""
    buffer.count = 0
    for move in each(view.legal):
        add_candidate(buffer, move, LARGEST)
        if move != OPEN and how_many(view.wanting(move) | view.wanting(_before(move))) > 1:
            add_candidate(buffer, move, SMALLEST)
    if not view.must_move and view.hand_size(view.seat) > 1:
        add_candidate(buffer, WAIT.move, WAIT.pile)


@compiled
def describe_reaches(buffer: FeatureBuffer, view: View) -> None:
    """Add the features of the race, and of each candidate move."""
    buffer.goal, buffer.round = 0, view.round
    _add_race(buffer.position, view)
    for place in range(buffer.count):
        _add_reach(buffer.moves[index(place)], view)


@compiled
def _add_race(inputs: ActiveFeatures, view: View) -> Cursor:
    mine, fewest, second = view.hand_size(view.seat), 999, 999
    for seat in range(view.players):
        cards = 999 if seat == view.seat else view.hand_size(seat)
        fewest, second = min(fewest, cards), min(second, max(fewest, cards))
    least, next_least, most = _pile_sizes(view)
    players, unopened = (view.players - 2, 6), (view.players - view.piles, 3)
    features = (
        (players, (view.rules.decks - 1, 3), (view.rules.sets_aside, 2)),
        bucket_of(_CARDS, mine),
        (bucket_of(_FEW, mine), bucket_of(_CARDS, fewest)),
        (bucket_of(_FEW, mine), _lead(fewest - mine)),
        _lead(second - mine),
        (players, unopened),
        (bucket_of(_PILE, least), unopened),
        bucket_of(_PILE, next_least),
        bucket_of(_PILE, most),
        (_club_fours(view), (view.rules.penalty + 3 >> 2, 5)),
        ((_opening_aces(view), 3), unopened, (view.must_move, 2)),
    )
    cursor = add_features(inputs, (0, 0), features)
    contested = open_to_rivals = farthest = blocked = 0
    for rank in range(ACE, KING + 1):
        held, unseen, wanting = view.copies(rank), view.unseen(rank), how_many(view.wanting(rank))
        cursor = add_features(
            inputs, cursor, (((bucket_of(_COPIES, held)[0], 4), (bucket_of(_COPIES, unseen)[0], 5), (wanting, 3)),)
        )
        contested += (held > 0) & (unseen > 0) & (wanting > 0)
        open_to_rivals += min(unseen, wanting)
        blocked += wanting * (unseen == 0)
        farthest = max(farthest, _distance(view, rank) * (held > 0))
    prospects = (
        ((contested, 3), (open_to_rivals, 5), (blocked, 3)),
        (bucket_of(_FEW, mine), (farthest, 12)),
    )
    return add_features(inputs, cursor, prospects)


@compiled
def _add_reach(move: Candidate, view: View) -> Cursor:
    mine = view.hand_size(view.seat)
    fewest = 999
    for seat in range(view.players):
        fewest = min(fewest, 999 if seat == view.seat else view.hand_size(seat))
    move_type = 0 if move.what == WAIT.move else 1 if move.what == OPEN else 2 + (move.how == LARGEST)
    lead, few = (min(max(fewest - mine + 3, 0), 6), 7), bucket_of(_FEW, mine)
    made = (move.what + 1, 15), ((move_type, 4), lead, few), ((move_type, 4), (view.players - view.piles, 3), lead)
    cursor = add_features(move.inputs, (0, _FIRST_MOVE_ROW), made)
    if move.what == WAIT.move:
        return cursor
    rank, size, passed_over = max(move.what, ACE), 0, 0
    if move.what != OPEN:
        small, large = _NO_PILE, 0
        for pile in each(view.wanting(rank)):
            small, large = min(small, view.pile_size(pile)), max(large, view.pile_size(pile))
        size, passed_over = (large, large - small) if move.how == LARGEST else (small, small - large)
    smaller = view.players - view.piles
    for pile in range(view.piles):
        smaller += view.pile_size(pile) < size
    run = to_mine = 0  # the cards that only I could add to it in a row, and those that rivals must add before mine
    while run < 4 and view.copies(_after(rank, run + 1)) and not view.unseen(_after(rank, run + 1)):
        run += 1
    while to_mine < 7 and not view.copies(_after(rank, to_mine + 1)):
        if not view.unseen(_after(rank, to_mine + 1)):
            to_mine = 7
        to_mine += 1
    built = (
        (_supply(view, rank), (move.what == OPEN, 2), (how_many(view.wanting(rank)), 3)),
        (_supply(view, _after(rank, 1)), (how_many(view.wanting(_after(rank, 1))), 3)),
        (_supply(view, _after(rank, 2)), (view.copies(_after(rank, 1)) > 0, 2)),
        _supply(view, _after(rank, 3)),
        (_supply(view, _before(rank)), (how_many(view.wanting(_before(rank))), 2)),
        ((view.unseen(rank), 3), lead, few),
        ((smaller, 4), lead, (view.unseen(rank) > 0, 2)),
        ((smaller, 4), bucket_of(_PILE, size)),
        ((1 + (passed_over > 0) - (passed_over < 0), 3), lead),
        ((run, 5), few),
        ((to_mine, 9), few),
        ((move.what == FOUR) & (view.club_fours > 0), 2),
    )
    return add_features(move.inputs, cursor, built)


@compiled
def describe_slaps(buffer: FeatureBuffer, view: SlapView, is_again: bool, at_smallest: Cross, at_others: Cross) -> None:
    """List the smallest-looking piles, and add their features. The last two arguments tell how past slaps went."""
    buffer.count = buffer.goal = listed = 0
    buffer.round = view.round
    for _ in range(min(view.piles, _SLAP_CANDIDATES)):
        best = lowest(~listed)
        for pile in range(view.piles):
            if not listed & bit(pile) and view.looks(pile) < view.looks(best):
                best = pile
        listed |= bit(best)
        add_candidate(buffer, best, _size(view, best))
    race, total = View(view._state, view.seat, 0, 0), 0  # asked only about cards, never about the piles
    for pile in range(view.piles):
        total += _size(view, pile)
    laid = 0
    for rank in range(ACE, KING + 1):
        laid += race.laid(rank)
    mean, free_mean = laid // view.players, total // view.piles
    is_first, free = (view.piles == view.players, 2), (view.piles - 1, 6)
    features = (
        (is_first, free, (view.players - 2, 6)),
        (_club_fours(race), (view.rules.penalty + 3 >> 2, 5)),
        (is_first, _difference(free_mean - mean)),
    )
    cursor = add_features(buffer.position, (0, _FIRST_SLAP_ROW), features)
    for place in range(_SLAP_CANDIDATES):
        size = buffer.moves[index(min(place, buffer.count - 1))].how
        cursor = add_features(buffer.position, cursor, (_difference(size - mean),))
    for place in range(buffer.count):
        move = buffer.moves[index(place)]
        after = buffer.moves[index(min(place + 1, buffer.count - 1))].how
        order, stage = (place, _SLAP_CANDIDATES), 0 if view.piles == view.players else 1 + is_again
        aimed = (
            (order, is_first, free),
            (is_first, _difference(move.how - mean)),
            (order, _difference(move.how - free_mean)),
            (is_first, (place > 0, 2), bucket_of(_GAP, move.how - buffer.moves[0].how)),
            (order, bucket_of(_GAP, after - move.how)),
            ((stage, 3), (place > 0, 2)),
            ((stage == 1, 2), (place > 0, 2), at_smallest),
            ((stage == 1, 2), (place > 0, 2), at_others),
        )
        add_features(move.inputs, (0, cursor[1]), aimed)


@compiled
def _size(view: SlapView, pile: int) -> int:
    return int(min(view.looks(pile), _NO_PILE) + 0.5)


@compiled
def _difference(cards: int) -> Categorical:
    step, size = bucket_of(_GAP, abs(cards))
    return size + (step if cards > 0 else -step) - 1, 2 * size - 1


@compiled
def _lead(cards: int) -> Categorical:
    return min(max(cards + 5, 0), 10), 11


@compiled
def _club_fours(view: View) -> Cross:
    return (view.club_fours, 3), (view.rules.decks - view.club_fours - view.club_fours_laid, 3)


@compiled
def _supply(view: View, rank: int) -> Cross:
    return bucket_of(_COPIES, view.copies(rank)), bucket_of(_COPIES, view.unseen(rank))


@compiled
def _opening_aces(view: View) -> int:
    aces = 0
    for suit in range(4):
        aces += min(view.aces(suit), view.free_places(suit))
    return aces


@compiled
def _pile_sizes(view: View) -> tuple[int, int, int]:
    """Return the sizes of the smallest, the second smallest and the largest pile."""
    least, second, most = _NO_PILE, _NO_PILE, 0
    for pile in range(view.piles):
        size = view.pile_size(pile)
        least, second, most = min(least, size), min(second, max(least, size)), max(most, size)
    return least, second, most


@compiled
def _distance(view: View, rank: int) -> int:
    """Return the number of cards that the nearest pile needs before it takes this rank."""
    cards = 0
    while cards < KING - 2 and not view.wanting(rank):
        rank, cards = _before(rank), cards + 1
    return cards


@compiled
def _after(rank: int, cards: int) -> int:
    return rank + cards - KING * (rank + cards > KING)


@compiled
def _before(rank: int) -> int:
    return rank - 1 if rank > ACE else KING
