"""What `cardsim train` shows its network: features of the position, and of each card that could be laid.

A feature is a pair of a value and the number of values that it can take, or a tuple of such pairs that are
crossed. Each combination has its own row of weights.
"""

from collections.abc import Callable

from crazy_eights.cards import EIGHTS, of_rank, of_suit
from crazy_eights.state import View
from simulator.games import (
    FeatureBuffer,
    Features,
    Goal,
    Hyperparameters,
    TableConfig,
    add_candidate,
    add_features,
    compiled,
    each,
    has,
    how_many,
    new_feature_buffer,
    without,
)

ROWS = 10 * 10 + 3 * 4 + 2 * 10 + 6 * 8 + 6 * 6 + 4 * 4


@compiled
def describe(buffer: FeatureBuffer, view: View) -> None:
    """Fill the buffer with the features of the position, and with a candidate for each legal card."""
    mine, next_ones = (view.hand_size(view.seat), 10), (view.hand_size((view.seat + 1) % view.players), 10)
    eights, stock = (how_many(view.hand & EIGHTS), 3), ((view.stock_size + 9) // 10, 4)
    _, first_free_row = add_features(buffer.position, (0, 0), ((mine, next_ones), (eights, stock)))
    buffer.count = 0
    for card in each(view.legal):
        add_candidate(buffer, card, 0)
        left, suit, rank = without(view.hand, card), of_suit(card // 13) & ~EIGHTS, of_rank(card % 13)
        features = (
            ((has(EIGHTS, card), 2), mine),
            ((how_many(left & suit), 6), (how_many(view.unseen & suit), 8)),
            ((how_many(left & suit), 6), (how_many(left), 6)),
            ((how_many(left & rank), 4), (how_many(view.unseen & rank), 4)),
        )
        add_features(buffer.moves[buffer.count - 1].inputs, (0, first_free_row), features)


def make_policy(select: Callable[..., int]) -> dict[str, Callable[..., int]]:
    """Return a strategy's functions. `select` picks a candidate, and the suit is named as usual."""

    def lay(view: View, goal: Goal = Goal.AUTO) -> int:
        buffer = new_feature_buffer()
        buffer.goal = goal == Goal.SURVIVE
        describe(buffer, view)
        return buffer.moves[select(buffer, view, 0)].what

    return {"lay": lay}


FEATURES: Features[TableConfig] = Features(
    "eights",
    version=1,
    rows=ROWS,
    make_policy=make_policy,
    hyperparameters=Hyperparameters(learning_rate=0.08, epsilon=0.02),
    opponent_pool={"self": 2, "thrifty": 2, "random": 1},
    measured_against=("thrifty", "random"),
    default_games=lambda config: 1_000_000,
)
