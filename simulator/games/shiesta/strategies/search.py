"""Flat Monte Carlo search."""

from enum import IntEnum

from simulator.games.shiesta.decisions import strategy
from simulator.games.shiesta.strategies.baselines import lay_cheapest, save_dearest
from simulator.games.shiesta.view import PICK_UP, TRY_STOCK, Lay, View
from simulator.games.shiesta.worlds import rollout
from simulator.kernel.bits import each, how_many
from simulator.strategies.strategy import between

# The other goal only breaks ties: all rollouts together weigh less than one for the chosen goal.
_TIE_BREAK = 1e-7


class Goal(IntEnum):
    WIN = 0
    SURVIVE = 1


def _worth(view: View, move: Lay, guesses: range, goal: int, remember: bool) -> float:
    wins = losses = 0.0
    for guess in guesses:
        win, loss = rollout(view, move, lay_cheapest, guess, remember)
        wins += win
        losses += loss
    return wins - _TIE_BREAK * losses if goal == Goal.WIN else _TIE_BREAK * wins - losses


@strategy(swap=save_dearest)
def search(
    view: View,
    rollouts: int = between(1, 100_000, default=30, tunable=False, meaning="Imagined games for each move."),
    goal: Goal = Goal.WIN,
    remember: bool = True,
) -> Lay:
    """Try each move in imagined games, in which everyone plays as `saver`, and make the one that goes best.

    That assumption makes it very strong against `saver`, and much less so against anyone else.
    It guesses the unseen cards, and every move meets the same guesses. The moves tried are one copy and all copies of
    each legal rank, picking up, and trying the stock. A tie goes to `saver`'s move.
    goal=survive avoids the loss instead of seeking the win. remember=false forgets what others picked up.
    """
    usual = lay_cheapest(view)
    if how_many(view.legal) == 1 and view.copies(usual.rank) == 1 and not (view.may_pick_up or view.may_try_stock):
        return usual
    first_guess = view.random_below(2**62)
    guesses = range(first_guess, first_guess + rollouts)
    best, best_worth = usual, _worth(view, usual, guesses, goal, remember)
    for rank in each(view.legal):
        for count in range(1, view.copies(rank) + 1, max(1, view.copies(rank) - 1)):
            if Lay(rank, count) != usual:
                worth = _worth(view, Lay(rank, count), guesses, goal, remember)
                if worth > best_worth:
                    best, best_worth = Lay(rank, count), worth
    for move, is_legal in ((PICK_UP, view.may_pick_up), (TRY_STOCK, view.may_try_stock)):
        if is_legal:
            worth = _worth(view, move, guesses, goal, remember)
            if worth > best_worth:
                best, best_worth = move, worth
    return best
