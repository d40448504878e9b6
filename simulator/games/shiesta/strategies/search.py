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
    """What `search` plays for: the win, or avoiding the loss."""

    WIN = 0
    SURVIVE = 1


def _total_reward(view: View, move: Lay, seeds: range, goal: int, remember: bool) -> float:
    """Return the move's reward for the goal, summed over one rollout for each seed."""
    wins = losses = 0.0
    for seed in seeds:
        win, loss = rollout(view, move, lay_cheapest, seed, remember)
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
    first_seed = view.random_below(2**62)
    seeds = range(first_seed, first_seed + rollouts)
    best, best_reward = usual, _total_reward(view, usual, seeds, goal, remember)
    for rank in each(view.legal):
        for count in range(1, view.copies(rank) + 1, max(1, view.copies(rank) - 1)):
            if Lay(rank, count) != usual:
                reward = _total_reward(view, Lay(rank, count), seeds, goal, remember)
                if reward > best_reward:
                    best, best_reward = Lay(rank, count), reward
    for move, is_legal in ((PICK_UP, view.may_pick_up), (TRY_STOCK, view.may_try_stock)):
        if is_legal:
            reward = _total_reward(view, move, seeds, goal, remember)
            if reward > best_reward:
                best, best_reward = move, reward
    return best
