"""What `champion`'s network sees: all that `master`'s does, and how the players' cards bear on one another.

Each of its own features is crossed with the contest: the goal, and how many players are still in.
"""

from simulator.games.shiesta.strategies import features
from simulator.games.shiesta.strategies.features import STOCK, add_position, goal_now
from simulator.games.shiesta.strategies.lookahead import (
    ME,
    NEXT,
    PREVIOUS,
    SWAPPED,
    Line,
    init_line,
    new_line,
    set_cards_after,
    start_with_move,
)
from simulator.games.shiesta.strategies.move_features import CHANCE, PILE, add_move_features, new_risks, risk_of
from simulator.games.shiesta.strategies.roles import card_of
from simulator.games.shiesta.strategies.tactics import Tactics, assess, chance_stuck, new_tactics, threats
from simulator.games.shiesta.view import View
from simulator.jit.compiling import compiled
from simulator.jit.simd.lanes import LANES
from simulator.kernel.bags import copies, count_in, ranks_in, size_of
from simulator.kernel.bits import bit, each, how_many, index
from simulator.learning.feature_buffer import (
    ActiveFeatures,
    Candidate,
    Categorical,
    Cross,
    Cursor,
    FeatureBuffer,
    add_features,
    bucket_of,
)
from simulator.learning.players import Goal

VERSION = 2
ROWS = 13_660
LATE_TURN = 120  # all turns from this on look alike, and in training they come just before the deadline
_FIRST_POSITION_ROW, _FIRST_SWAP_ROW, _FIRST_LAY_ROW = features.ROWS, 5_880, 6_135


@compiled
def describe(buffer: FeatureBuffer, view: View, goal: int) -> None:
    """Add the features of the position, and of each candidate move."""
    describe_until(buffer, view, goal, LATE_TURN)


@compiled
def describe_until(buffer: FeatureBuffer, view: View, goal: int, last_turn: int) -> None:
    """Do as `describe` does, with any turn after `last_turn` shown as that one."""
    buffer.goal = goal_now(view, goal)
    line, risks, tactics = new_line(), new_risks(), new_tactics()
    init_line(line, view)
    contest = (0 if view.still_in == 2 else 1 + (view.still_in > 3) + 2 * buffer.goal, 5)
    rival_turns = 99 * (buffer.goal == Goal.WIN)  # what the rival to beat needs: the leader, or else the last
    for place in range(1, line.seats):
        assess(tactics.places[index(place)], line.before.places[index(place)], line, view)
        needed = tactics.places[index(place)].turns_needed
        rival_turns = min(rival_turns, needed) if buffer.goal == Goal.WIN else max(rival_turns, needed)
    count, _ = add_position(buffer.position, line, view, buffer.goal, min(view.turn, last_turn))
    _add_rivals(buffer.position, (count, _FIRST_POSITION_ROW), tactics, line, view, contest)
    for place in range(buffer.count):
        move = buffer.moves[index(place)]
        if place % LANES == 0:
            count = add_move_features(buffer, place, risks, line, view)
        if move.how == SWAPPED:
            _add_swap(move, (count, _FIRST_SWAP_ROW), line, view, contest)
        else:
            lane = place % LANES
            ends = risk_of(risks, lane, ME), risk_of(risks, lane, NEXT), risk_of(risks, lane, PREVIOUS)
            _add_lay(move, (count, _FIRST_LAY_ROW), tactics, line, view, contest, rival_turns, ends)


@compiled
def _add_rivals(
    inputs: ActiveFeatures, cursor: Cursor, tactics: Tactics, line: Line, view: View, contest: Categorical
) -> Cursor:
    rules, following, previous = view.rules, tactics.places[1], tactics.places[index(line.seats - 1)]
    rivals = (
        (contest, (following.turns_needed - 1, 12), (previous.turns_needed - 1, 12)),
        (
            contest,
            (how_many(following.zone & previous.stoppers), 4),
            (how_many(previous.zone & following.stoppers), 4),
            (how_many(previous.zone & rules.ranked & ~following.may_follow), 4),
        ),
        (contest, (count_in(view._state.centre.pile, rules.free), 4), bucket_of(STOCK, view.stock_size)),
        (
            (rules.again_ranks != 0, 2),
            (rules.low_on_any, 2),
            (rules.special_lead, 2),
            (rules.skip_each, 2),
            (rules.table_size, 5),
        ),
    )
    return add_features(inputs, cursor, rivals)


@compiled
def _add_swap(move: Candidate, cursor: Cursor, line: Line, view: View, contest: Categorical) -> Cursor:
    set_cards_after(line, view, move.what, move.how)
    rows = (
        (contest, card_of(line.roles, move.what), (view.rules.equal, 2)),
        (contest, (size_of(line.row) - how_many(ranks_in(line.row)), 3), (copies(line.hand, move.what), 3)),
    )
    return add_features(move.inputs, cursor, rows)


@compiled
def _add_lay(
    move: Candidate,
    cursor: Cursor,
    tactics: Tactics,
    line: Line,
    view: View,
    contest: Categorical,
    rival_turns: int,
    risks: Cross,
) -> Cursor:
    """Add the features of a move in play. `risks` are the chances that the pile goes to me and to each neighbour."""
    to_me, to_next, to_previous = risks
    run = start_with_move(line, view, move.what, move.how)
    assess(tactics.places[0], line.now.places[0], line, view)
    pile = (ranks_in(view._state.centre.pile) | bit(max(move.what, 0))) & view.rules.ranked
    burdens = (
        (contest, to_me, _new_ranks(pile, line, 0)),
        (contest, to_next, _new_ranks(pile, line, 1)),
        (contest, to_previous, _new_ranks(pile, line, line.seats - 1)),
    )
    cursor = add_features(move.inputs, cursor, burdens)
    cursor = _add_matchups(move.inputs, cursor, tactics, line, view, contest, rival_turns)
    cursor = _add_sets(move, cursor, line, view, contest, run)
    return _add_replies(move.inputs, cursor, tactics, line, view, contest, pile)


@compiled
def _new_ranks(pile: int, line: Line, place: int) -> Categorical:
    """Return how many ranks the pile would add to a hand. More copies of a rank that it holds cost no turn."""
    return how_many(pile & ~line.now.places[index(place)].zone), 6


@compiled
def _add_matchups(
    inputs: ActiveFeatures,
    cursor: Cursor,
    tactics: Tactics,
    line: Line,
    view: View,
    contest: Categorical,
    rival_turns: int,
) -> Cursor:
    """Add how my cards after the move stand against those of my two neighbours."""
    mine, following, previous = tactics.places[0], tactics.places[1], tactics.places[index(line.seats - 1)]
    ranked, row, hand = view.rules.ranked, line.now.places[0].row, line.now.places[0].zone
    matchups = (
        (contest, (mine.turns_needed, 12), (rival_turns - 1, 12)),
        (
            contest,
            (how_many(mine.zone & following.stoppers), 4),
            (how_many(mine.zone & previous.stoppers), 4),
            (how_many(mine.zone) - 1, 5),
        ),
        (
            contest,
            (how_many(following.zone & mine.stoppers), 4),
            (how_many(previous.zone & mine.stoppers), 4),
            (count_in(line.unseen, mine.stoppers) * line.per_unseen + 6 * 2**16 >> 19, 4),
        ),
        (contest, (how_many(mine.zone & ranked & ~previous.may_follow), 5), (how_many(mine.zone), 8)),
        (contest, (how_many(following.zone & ranked & ~mine.may_follow), 5), (how_many(following.zone), 7)),
        (
            contest,
            (how_many(row & following.stoppers), 3),
            (how_many(mine.zone & following.row_stoppers), 3),
            (following.turns_needed - 1, 8),
        ),
        (contest, (how_many(previous.zone & mine.row_stoppers), 4), (how_many(hand), 5), (how_many(row), 4)),
    )
    return add_features(inputs, cursor, matchups)


@compiled
def _add_sets(move: Candidate, cursor: Cursor, line: Line, view: View, contest: Categorical, run: int) -> Cursor:
    """Add the cards laid, the sets of one rank that I keep, and whether the next to lay may make four."""
    rank, rules, replier = max(move.what, 0), view.rules, line.now.places[index(line.place)]
    known = run + view.seen(replier.seat, rank) if line.place else 0
    four = (known >= 4) + (known + min(replier.unknown, copies(line.unseen, rank)) >= 4) if run else 0
    triples = fours = 0
    for held in each(line.now.places[0].pairs):
        triples, fours = triples + (copies(line.hand, held) == 3), fours + (copies(line.hand, held) > 3)
    card, keeps_some = card_of(line.roles, move.what), copies(line.hand, rank) > 0
    sets = (
        (contest, card, (keeps_some, 2), (rules.equal, 2), (view.stock_size > 0, 2)),
        (contest, (four * rules.four_burns, 3), bucket_of(PILE, view.pile_size)),
        (contest, (rules.four_burns, 2), (triples, 3), (fours, 3)),
    )
    return add_features(move.inputs, cursor, sets)


@compiled
def _add_replies(
    inputs: ActiveFeatures, cursor: Cursor, tactics: Tactics, line: Line, view: View, contest: Categorical, pile: int
) -> Cursor:
    """Add what the next to lay can do with all its cards, where the predicted line follows only the cheapest."""
    replier, who = tactics.places[index(line.place)], line.now.places[index(line.place)].who
    stuck, burden = bucket_of(CHANCE, chance_stuck(replier, line, view, line.top)), _new_ranks(pile, line, line.place)
    options = replier.zone & view.legal_on(line.top) if line.chance else 0
    at_once, later, is_inescapable = threats(tactics, line, view) if options else (0, 0, False)
    replies = (
        (contest, (who, 3), stuck, burden),
        (
            contest,
            (how_many(options & view.rules.ranked), 4),
            (options & view.rules.free != 0, 2),
            (replier.unknown, 3),
            (replier.turns_needed - 1, 6),
        ),
        (contest, (at_once & 7, 8), (later & 7, 8), (is_inescapable, 2), (who, 3)),
    )
    return add_features(inputs, cursor, replies)
