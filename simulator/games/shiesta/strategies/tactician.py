"""A quick heuristic that thinks two players ahead.

It multiplies by conditions where it could branch on them, since these are branches that a processor cannot predict.
"""

import numpy as np

from simulator.games.shiesta.decisions import strategy
from simulator.games.shiesta.ranks import NO_RANK
from simulator.games.shiesta.view import Lay, View, cheapest, dearest
from simulator.kernel.bits import has, how_many, only, without
from simulator.strategies.strategy import between

# The chance that none of so many unknown cards (up to 7) has one of so many ranks.
_ALL_MISS = np.array([[max(0, 1 - ranks / 13) ** cards for ranks in range(16)] for cards in range(8)])


def _is(rank: int, role: int) -> bool:
    """Return whether a rank is in a role's set. NO_RANK, a seat without a reply, matches a role that no rank has."""
    return has(role or only(NO_RANK), rank)


def _reverses(view: View, rank: int) -> bool:
    return _is(rank, view.rules.low_ranks) & view.rules.low_reverses | has(view.rules.reverse_ranks, rank)


def _reply(view: View, seat: int, top: int) -> tuple[float, int]:
    """Return the chance that a seat cannot lay on this top, and the rank that it will probably lay otherwise."""
    answers, held = view.legal_on(top), view.hand_size(seat)
    row = view.face_up_ranks(seat) * (held == 0)
    sure = (view.seen_ranks(seat) | row) & answers
    unknown = min(7, held - view.seen_size(seat) + (held | row == 0))
    stuck = _ALL_MISS[unknown & 7, how_many(answers) & 15] * (sure == 0)
    return stuck, cheapest(view, sure | answers * (sure == 0))


def _pile_chances(view: View, rank: int, first: int, second: int, mine: int) -> tuple[float, float, float]:
    """Return the chances that, after you lay `rank`, the pile goes to the first rival, to the second, and to you."""
    rules = view.rules
    first_stuck, top = _reply(view, first, rank)
    second_stuck, next_top = _reply(view, second, top)
    comes_back = _reverses(view, top) | (second == view.seat)
    second_stuck = max(second_stuck * (not _is(top, rules.burn_ranks)), 1.0 * _is(top, rules.attack_ranks)) * (
        not comes_back
    )
    last_top = next_top + (top - next_top) * comes_back
    no_answer = _is(last_top, rules.attack_ranks) | (without(mine, rank) & view.legal_on(last_top) == 0)
    caught = no_answer & (not _is(top, rules.burn_ranks)) & (not _is(last_top, rules.burn_ranks))
    return first_stuck, (1 - first_stuck) * second_stuck, (1 - first_stuck) * (1 - second_stuck) * caught


def _save_dearest_but_attack(
    view: View, short_stock: int = between(0, 20, default=5, meaning="Stock for each player that counts as short.")
) -> int:
    others = view.legal & ~view.rules.attack_ranks
    return dearest(view, others if others and view.stock_size < short_stock * view.players else view.legal)


@strategy(swap=_save_dearest_but_attack)
def tactician(
    view: View,
    trap: float = between(-10, 30, default=20.14, meaning="Worth of making a rival take the pile."),
    load: float = between(-1, 2, default=0.128, meaning="More worth for each card in the pile."),
    danger: float = between(0, 100, default=22.2, meaning="More worth, divided by the rival's cards."),
    onward: float = between(0, 3, default=1.041, meaning="Weight of the rival after next."),
    caught: float = between(0, 50, default=14.27, meaning="Cost of having to take the pile yourself."),
    far_onward: float = between(0, 3, default=1.883, meaning="As onward, with four or more still in."),
    far_caught: float = between(0, 50, default=6.02, meaning="As caught, with four or more still in."),
    alarm: float = between(0, 12, default=8.89, meaning="How much dearer to look when the next player is nearly out."),
    low: float = between(-25, 10, default=-10.69, meaning="Readiness to reverse play with the low card."),
    free: float = between(-25, 5, default=-6.58, meaning="Readiness to lay a free card."),
    attack: float = between(-50, 0, default=-33.65, meaning="Readiness to attack."),
    single: float = between(0, 13, default=7.47, meaning="From this place in cheap-first order, lay one copy."),
) -> Lay:
    """Think two players ahead, from the cards you saw them take.

    1. Put your dearest cards face up, but keep attack cards in hand if the stock is short.
    2. While the stock lasts, lay your cheapest legal rank.
    3. After that, expect each rival to answer as cheaply as they can. If your cheapest card would come back to you as
       a top you cannot beat, try the next cheapest.
    4. When the next player has two cards or fewer, pay extra for a card that they cannot follow.
    5. Lay all copies of a low rank, but high and free cards one at a time, until they are all you have.
    """
    rules, me, best = view.rules, view.seat, cheapest(view, view.legal)
    mine = view.hand | view.face_up_ranks(me) * (view.hand == 0)
    if not view.stock_size and view.legal != only(best):
        pile_worth, is_far = trap + load * view.pile_size, view.still_in > 3
        weight, peril = (far_onward, far_caught) if is_far else (onward, caught)
        hope = alarm * (view.cards_left(view.after(me)) <= 2)  # the most that a dearer card is expected to gain
        rank, untried, best_worth = best, view.legal, -1e9
        while untried and hope - view.cost(rank) > best_worth:
            reverses = _reverses(view, rank)
            first = view.before(me) if reverses else view.after(me)
            second = view.before(first) if reverses else view.after(first)
            stake = pile_worth + danger / view.cards_left(first)
            if has(rules.free, rank):
                worth = attack + stake if has(rules.attack_ranks, rank) else free
            else:
                to_first, to_second, to_me = _pile_chances(view, rank, first, second, mine)
                worth = to_first * stake + to_second * weight * (pile_worth + danger / view.cards_left(second))
                worth += low * reverses - to_me * (peril + load * view.pile_size)
            worth -= view.cost(rank)
            best, best_worth = best + (rank - best) * (worth > best_worth), max(worth, best_worth)
            untried = without(untried, rank)
            rank = cheapest(view, untried)
    keeps_some = (view.cost(best) >= single) & ((cheapest(view, mine) != best) | (view.stock_size > 0))
    return Lay(best, 1 + (view.copies(best) - 1) * (not keeps_some))
