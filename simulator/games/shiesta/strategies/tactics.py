"""Who can make whom take the pile, as far as one seat knows: the analysis behind `champion`'s own features.

A *stopper* against a player is a top on which they probably have no card to lay.
"""

from ctypes import Structure, c_int64

from simulator.games.shiesta.inference import ranks_ruled_out, ruled_out_of
from simulator.games.shiesta.strategies.lookahead import (
    ALL_MISS,
    CERTAIN,
    ME,
    RING,
    SHARES,
    Holding,
    Line,
    apply_lay,
)
from simulator.games.shiesta.view import View
from simulator.jit.compiling import compiled
from simulator.jit.records import fixed, on_stack
from simulator.kernel.bags import SLOTS, count_in
from simulator.kernel.bits import bit, each, has_bit, how_many, index

# By the number of unknown cards: the least share of misses among the unseen at which a seat is probably stuck.
_EVEN_SHARE = (2 * ALL_MISS >= CERTAIN).argmax(axis=1)


class Prospects(Structure):
    """What a seat can lay at its next turn. All but the numbers are sets of ranks."""

    _fields_ = [
        ("zone", c_int64),  # the known ranks of the hand, or else of the face-up row
        ("unknown", c_int64),  # the number of further cards there, which is 1 for a blind turn
        ("possible", c_int64),  # what those may be, given what the seat has shown that it lacks
        ("stoppers", c_int64),
        ("row_stoppers", c_int64),  # those that will hold once it plays from its face-up row
        ("may_follow", c_int64),  # what may be laid on at least one of its ranked cards
        ("turns_needed", c_int64),  # to go out, if it never takes the pile
    ]


class Tactics(Structure):
    """The prospects of each seat that a line can reach, by its place in the line."""

    _fields_ = [("places", Prospects * RING)]


@on_stack(Tactics)
def new_tactics() -> Tactics:
    """Return an uninitialised record on the stack."""
    return Tactics()


@compiled
def assess(prospects: Prospects, holding: Holding, line: Line, view: View) -> None:
    """Work out a seat's prospects from what is known of its cards."""
    has_hand = holding.zone | holding.unknown != 0
    prospects.zone = holding.zone if has_hand else holding.row
    prospects.unknown = holding.unknown if has_hand else holding.row == 0
    prospects.possible = view.rules.ranks
    if holding.unknown and holding.who != ME:  # my own unknown cards are those that I am about to draw
        ruled_out = ruled_out_of(view._state.players[index(holding.seat)])
        prospects.possible &= ~ranks_ruled_out(ruled_out, holding.unknown - 1)
    prospects.turns_needed = how_many(holding.zone) + holding.unknown + how_many(holding.row) + holding.face_down
    legal_on, ranked = fixed(view._state).rules.legal_on, view.rules.ranked
    unanswered = row_stoppers = may_follow = 0
    for top in range(SLOTS):  # over all slots, so that it becomes vector instructions
        unanswered |= (prospects.zone & legal_on[top] == 0) << top
        row_stoppers |= (holding.row & legal_on[top] == 0) << top
        may_follow |= legal_on[top] * has_bit(prospects.zone & ranked, top)
    prospects.stoppers, prospects.may_follow = unanswered & ranked, may_follow
    prospects.row_stoppers = row_stoppers & ranked * (holding.row != 0)
    if prospects.unknown:
        even_odds = _EVEN_SHARE[index(min(prospects.unknown, 7))] * max(count_in(line.unseen, prospects.possible), 1)
        for top in each(prospects.stoppers):
            misses = count_in(line.unseen, prospects.possible & ~legal_on[index(top)])
            prospects.stoppers ^= (SHARES * misses < even_odds) << top


@compiled
def chance_stuck(prospects: Prospects, line: Line, view: View, top: int) -> int:
    """Return the chance, out of CERTAIN, that a seat has no card to lay on this top."""
    answers = view.legal_on(top)
    if not prospects.unknown or prospects.zone & answers:
        return CERTAIN * (prospects.zone & answers == 0)
    misses, cards = count_in(line.unseen, prospects.possible & ~answers), count_in(line.unseen, prospects.possible)
    return ALL_MISS[index(min(prospects.unknown, 7)), index(SHARES * misses // max(cards, 1))]


@compiled
def threats(tactics: Tactics, line: Line, view: View) -> tuple[int, int, bool]:
    """Search two lays ahead with the known cards, from the seat at turn in a line.

    Returns:
        The set of those, as ME, NEXT and so on, whom the first lay can give the pile; the same for the second lay;
        and whether every first lay gives me the pile, or lets the second do so.
    """
    place, step, top = line.place, line.step, line.top
    at_once = later = 0
    options = tactics.places[index(place)].zone & view.legal_on(top)
    is_inescapable = options != 0
    for rank in each(options):
        caught = _caught_by(tactics, line, view, place, step, top, rank)
        at_once |= caught
        if not caught:
            second, second_step, second_top = line.place, line.step, line.top
            for reply in each(tactics.places[index(second)].zone & view.legal_on(second_top)):
                caught |= _caught_by(tactics, line, view, second, second_step, second_top, reply)
            later |= caught
        is_inescapable &= has_bit(caught, ME)
    return at_once, later, is_inescapable


@compiled
def _caught_by(tactics: Tactics, line: Line, view: View, place: int, step: int, top: int, rank: int) -> int:
    """Lay a card at this point of a line. Return the set of the one who then takes the pile, or an empty one."""
    line.place, line.step, line.top = place, step, top
    apply_lay(line, view, rank, 1, False)
    is_caught = has_bit(view.rules.attack_ranks, rank) | has_bit(tactics.places[index(line.place)].stoppers, line.top)
    return bit(line.now.places[index(line.place)].who) * is_caught
