"""A quick heuristic that counts the cards still to come."""

from simulator.games.abroasta.decisions import strategy
from simulator.games.abroasta.ranks import FOUR, KING, OPEN
from simulator.games.abroasta.view import LARGEST, SMALLEST, WAIT, Reach, SlapView, View, smallest_looking
from simulator.kernel.bits import each
from simulator.strategies.strategy import between


def _avoid_the_crowd(
    view: SlapView, shy: float = between(0, 2, default=0.614, meaning="Readiness to slap the second smallest pile.")
) -> int:
    smallest = smallest_looking(view)
    if view.piles == view.players or view.piles < 3:  # the finisher is unopposed
        return smallest
    second, total = int(smallest == 0), 0.0
    for pile in range(view.piles):
        total += view.looks(pile)
        if pile != smallest and view.looks(pile) < view.looks(second):
            second = pile
    # Whoever joins the crowd ends with a pile of about average size.
    least = view.looks(smallest)
    return second if view.looks(second) - least < shy * (total / view.piles - least) else smallest


@strategy(slap=_avoid_the_crowd)
def tactician(
    view: View,
    rivals: float = between(0, 20, default=13.85, meaning="Urgency for each copy that others hold, per deck."),
    own: float = between(-12, 4, default=-4.14, meaning="Urgency for each copy that you hold, per deck."),
    alone: float = between(-50, 10, default=-34.37, meaning="Urgency when nobody else holds the rank."),
    height: float = between(-2, 2, default=-1.036, meaning="Urgency for each step up in rank."),
    king: float = between(-10, 40, default=15.2, meaning="Urgency of a king."),
    opening: float = between(-20, 30, default=-2.93, meaning="Urgency of opening a pile."),
    club: float = between(-10, 20, default=4.33, meaning="Urgency of the 4 of clubs."),
    patience: float = between(-40, 20, default=-25.3, meaning="Wait unless some move is this urgent."),
    deep_rivals: float = between(0, 40, default=24.68, meaning="As rivals, with two or more decks."),
    deep_own: float = between(-10, 30, default=19.33, meaning="As own, with two or more decks."),
    deep_height: float = between(-2, 6, default=1.049, meaning="As height, with two or more decks."),
    deep_opening: float = between(-80, 20, default=-74.2, meaning="As opening, with two or more decks."),
    deep_patience: float = between(-40, 60, default=16.1, meaning="As patience, with two or more decks."),
) -> Reach:
    """Lay first what others could lay before you, and sit on what only you hold.

    1. Count each rank. Lay the one of which others still hold most, and favour kings.
    2. If nobody else can lay a rank, wait with it: it blocks that pile, and your turn will come.
    3. With one deck, build on the largest pile. With more, build on the smallest, favour high ranks and those of
       which you hold many, and open late.
    4. If you did not finish, leave the smallest pile to the crowd and slap the second smallest, where that is well
       below the average.
    """
    is_deep = view.rules.decks > 1
    if is_deep:
        rivals, own, height, opening, patience = deep_rivals, deep_own, deep_height, deep_opening, deep_patience
    best, best_urgency, per_deck = OPEN, -1e9, 1 / view.rules.decks
    for move in each(view.legal):
        urgency = per_deck * (rivals * view.unseen(move) + own * view.copies(move)) + alone * (view.unseen(move) == 0)
        urgency += height * move + king * (move == KING) + opening * (move == OPEN)
        urgency += club * ((move == FOUR) & (view.club_fours > 0))
        best, best_urgency = best + (move - best) * (urgency > best_urgency), max(urgency, best_urgency)
    if best_urgency < patience and view.hand_size(view.seat) > 1 and not view.must_move:
        return WAIT
    return Reach(best, SMALLEST if is_deep else LARGEST)
