"""The likeliest line of play after each move: everyone lays their cheapest reply while they have one.

The moves of a decision are played out side by side, one in each lane, so every choice is a `where` and not a branch.
A rival's unknown cards reply by chance. The bundled networks were trained on these predictions, so their
simplifications must stay.
"""

from ctypes import Structure, c_int64
from typing import NamedTuple

from simulator.games.shiesta.strategies.lookahead import (
    CERTAIN,
    NEXT,
    OTHER,
    PREVIOUS,
    RING,
    SHARES,
    Line,
)
from simulator.games.shiesta.view import Rules, View
from simulator.jit.compiling import compiled
from simulator.jit.records import fixed, on_stack
from simulator.jit.simd.lanes import (
    Lanes,
    copy_where,
    from_array,
    high_products,
    look_up,
    lowest_bits,
    minimum,
    repeated,
    where,
)
from simulator.kernel.bags import SLOTS, copies, ranks_in
from simulator.kernel.bits import bit, index

# A line ends with the pile going to ME, NEXT, PREVIOUS or OTHER, or with one of these outcomes.
I_GO_OUT, RIVAL_GOES_OUT = OTHER + 1, OTHER + 2
MOST_REPLIES = 6


class Holdings(Structure):
    """What is known of one seat's cards in each line, as a `Holding` has it for one, and that seat's place."""

    _fields_ = [(name, Lanes) for name in ("place", "zone", "pairs", "unknown", "row", "face_down", "cards")]


class Lines(Structure):
    """The predicted lines of play after up to LANES moves."""

    _fields_ = [
        ("answers", Lanes),  # by top, not by move: the ranks that may be laid on it
        ("miss_shares", Lanes),  # by top too: the share of the unseen cards, out of SHARES, that may not
        ("place", Lanes),  # whose turn it is
        ("is_reversed", Lanes),
        ("top", Lanes),
        ("chance", Lanes),  # that the line gets this far
        ("stuck", Lanes * (OTHER + 1)),  # by who: the chance that the line has ended with no card for them to lay
        ("ending", Lanes),  # the outcome of a line that an attack or a seat's going out has ended
        ("ending_chance", Lanes),
        ("seats", c_int64),
        ("replies", c_int64),  # so far
    ]


class History(Structure):
    """The holdings of each seat after my move, and then those of the seat that made each reply.

    A seat's latest entry is the one that holds. This is not part of `Lines`, which can then stay in registers.
    """

    _fields_ = [("holdings", Holdings * (RING + MOST_REPLIES))]


class Reply(NamedTuple):
    """One turn of each line. In a line that has ended, only `who` and `cards` mean anything."""

    who: Lanes
    cards: Lanes  # that the seat had when the line began
    stuck: Lanes  # the chance that it has no card to lay
    rank: Lanes
    is_made: Lanes  # whether the line goes on with this lay


@on_stack(Lines)
def new_lines() -> Lines:
    """Return uninitialised lines on the stack."""
    return Lines()


@on_stack(History)
def new_history() -> History:
    """Return an uninitialised history on the stack."""
    return History()


@on_stack(Holdings)
def _new_holdings() -> Holdings:
    return Holdings()


@compiled
def start_lines(lines: Lines, history: History, line: Line, view: View, is_used: Lanes) -> None:
    """Start a line at my turn in each lane that is used, from the position in `line`. My own holdings stay unset."""
    lines.seats, lines.replies, lines.ending[:], lines.ending_chance[:] = line.seats, 0, 0, 0
    history.holdings[0].place[:] = 0
    for place in range(1, line.seats):
        now, before = history.holdings[index(place)], line.before.places[index(place)]
        now.place[:], now.zone[:], now.pairs[:], now.unknown[:] = place, before.zone, before.pairs, before.unknown
        now.row[:], now.face_down[:], now.cards[:] = before.row, before.face_down, before.cards
    lines.place[:], lines.is_reversed[:], lines.top[:], lines.chance[:] = 0, 0, view.top, where(is_used, CERTAIN, 0)
    for who in range(OTHER + 1):
        lines.stuck[who][:] = 0
    lines.answers[:] = from_array(fixed(view._state).rules.legal_on)
    misses = repeated(0)
    for rank in range(2, SLOTS):
        misses = misses + where(lines.answers & bit(rank), 0, copies(line.unseen, rank))
    # The share is rounded to the nearest. The mask changes nothing, but shows the compiler that a byte holds it.
    halves = 2 * misses * (line.per_unseen >> 16) + high_products(2 * misses, line.per_unseen)
    lines.miss_shares[:] = halves + 1 >> 1 & 2 * SHARES - 1


@compiled
def _who_at_turn(lines: Lines) -> Lanes:
    return where(lines.place <= NEXT, lines.place, where(lines.place == lines.seats - 1, PREVIOUS, OTHER))


@compiled
def chances_of(lines: Lines, outcome: int) -> Lanes:
    """Return the chance that each line has this outcome."""
    ended = where(lines.ending == outcome, lines.ending_chance, 0)
    return ended + lines.stuck[index(outcome)] if outcome <= OTHER else ended


@compiled
def _pass_turns(lines: Lines, times: Lanes) -> None:
    place = lines.place + where(lines.is_reversed, lines.seats - times, times)
    lines.place[:] = where(place < lines.seats, place, place - lines.seats)


@compiled
def apply_lays(
    lines: Lines, view: View, holdings: Holdings, card: Lanes, skips: Lanes | int, makes_four: Lanes | int
) -> None:
    """Apply a lay in each line, after which the seat at turn has `holdings`. A card that burns never reverses play.

    `card` is the set of the rank laid, and a skip card passes over `skips` seats, which are fewer than all.
    """
    rules = fixed(view._state).rules
    is_out = holdings.zone | holdings.unknown | holdings.row | holdings.face_down == 0
    going_out = where(lines.place, RIVAL_GOES_OUT, I_GO_OUT)
    burns, attacks = makes_four | (card & rules.burn_ranks != 0), card & rules.attack_ranks != 0
    again = where(makes_four, 0, card & rules.again_ranks != 0)
    lines.is_reversed[:] = lines.is_reversed != where(burns, 0, card & rules.reversing != 0)
    lines.top[:] = where(burns | attacks, 0, where(card & rules.glass_ranks, lines.top, lowest_bits(card) & 15))
    usual = where(attacks, 1, 1 + where(card & rules.skip_ranks, skips, 0) - again)
    _pass_turns(lines, where(burns, 1 - (again | rules.burn_again), usual))
    ending_chance = where(is_out | attacks, lines.chance, 0)
    lines.ending[:] = where(ending_chance, where(is_out, going_out, _who_at_turn(lines)), lines.ending)
    lines.ending_chance[:], lines.chance[:] = lines.ending_chance + ending_chance, lines.chance - ending_chance


@compiled
def _cheapest(rules: Rules, ranks: Lanes) -> Lanes:
    """Return the set of the first of each lane's ranks in cheap-first order."""
    cheap = ranks
    for kind in (rules.burn_ranks, rules.glass_ranks, rules.wild_ranks, rules.ranked):
        cheap = where(ranks & kind, ranks & kind, cheap)
    return cheap & -cheap


@compiled
def all_miss(unknown: Lanes, share: Lanes) -> Lanes:
    """Return the entries of ALL_MISS for any numbers of unknown cards, by repeated squaring in 16-bit fixed point."""
    power, cards = share * (2**16 // SHARES), minimum(unknown, 7)
    chance = where(cards & 1, power, 2**16 - 1)
    for exponent in (2, 4):
        power = high_products(power, power)
        chance = where(cards & exponent, high_products(chance, power), chance)
    return where((cards == 0) | (share == SHARES), CERTAIN, chance + 1 >> 8)  # the 1 makes up for rounding down


@compiled
def predict_replies(lines: Lines, history: History, line: Line, view: View) -> Reply:
    """Play the likeliest reply of the seat at turn in each line.

    A line that has ended plays on with a chance of 0, so that the next turn need not wait for this one's chance.
    """
    rules, who, mover = view.rules, _who_at_turn(lines), _new_holdings()
    copy_where(True, mover, history.holdings[0])
    for each in range(1, lines.seats + lines.replies):
        copy_where(lines.place == history.holdings[index(each)].place, mover, history.holdings[index(each)])
    cards = mover.cards + 0  # a copy, which outlasts the record
    _open_next_zone(mover)

    answers = look_up(lines.answers, lines.top)
    known, possible = mover.zone & answers, answers & (ranks_in(line.unseen) & rules.ranks)
    stuck = where(known, 0, all_miss(mover.unknown, look_up(lines.miss_shares, lines.top)))
    lost = high_products(lines.chance << 4, stuck << 4)  # the product, divided by CERTAIN
    for each in range(OTHER + 1):
        lines.stuck[each][:] = lines.stuck[each] + where(who == each, lost, 0)
    lines.chance[:] = lines.chance - lost
    is_made = lines.chance != 0

    ranked = possible & rules.ranked
    dearer = where(mover.unknown < 5, ranked & ranked - 1, 0)  # few cards seldom include the cheapest answer
    card = _cheapest(rules, where(known, known, where(dearer, dearer, possible)))
    laid, has_stock = card & known, view.stock_size > 0
    mover.zone[:], mover.pairs[:] = mover.zone & ~laid | mover.pairs & rules.free & laid, mover.pairs & ~laid
    draws = mover.cards <= (rules.hand_size + 2 * rules.table_size if has_stock else -1)
    mover.unknown[:] = mover.unknown + where(known, draws, has_stock - 1)
    copy_where(True, history.holdings[index(lines.seats + lines.replies)], mover)
    lines.replies += 1
    apply_lays(lines, view, mover, card, 1, False)
    return Reply(who, cards, stuck, lowest_bits(card) & 15, is_made)


@compiled
def _open_next_zone(mover: Holdings) -> None:
    """Turn to the face-up row where the hand is empty, or to one face-down card where that row is empty too."""
    is_empty = mover.zone | mover.unknown == 0
    is_blind = is_empty & (mover.row == 0)
    mover.zone[:], mover.pairs[:] = where(is_empty, mover.row, mover.zone), where(is_empty, 0, mover.pairs)
    mover.row[:] = where(is_empty, 0, mover.row)
    mover.unknown[:], mover.face_down[:] = mover.unknown + is_blind, mover.face_down - is_blind
