"""How `balance` allows for a slow expert. Results go by its kind, and only a notice goes by the clock."""

import math
from dataclasses import dataclass

from simulator.commands.common.setup import Setup
from simulator.games.tree_search import TreeSearchStrategy
from simulator.inputs.text import counted
from simulator.learning.players import BundledStrategy, TrainedStrategy
from simulator.strategies.strategy import Strategy

# Two win rates, each with a variance of up to 1/4, are to differ by the margin at about 4.5 standard errors.
_GAMES_AT_UNIT_MARGIN = 2 / 4 * 4.5**2


@dataclass(frozen=True)
class ExpertSpeed:
    """The settings for one kind of expert.

    Attributes:
        cost: About how many games without the expert take as long as one with it.
        divisor: A first look with the expert has this many times fewer games.
        margin: The default margin, if skill is asked for.
        budget_share: The share of the default budget that is then allowed.
    """

    cost: int
    divisor: int
    margin: float
    budget_share: float = 1.0


FAST = ExpertSpeed(cost=4, divisor=1, margin=0.01)
LEARNED = ExpertSpeed(cost=64, divisor=8, margin=0.02)
SEARCHING = ExpertSpeed(cost=256, divisor=16, margin=0.05, budget_share=0.1)


def speed_of(strategy: Strategy) -> ExpertSpeed:
    """Return the settings that suit this expert."""
    if isinstance(strategy, TreeSearchStrategy):
        return SEARCHING
    return LEARNED if isinstance(strategy, BundledStrategy | TrainedStrategy) else FAST


def _fast_expert(setup: Setup) -> str | None:
    """Return the benchmark of a built-in game's networks, if it is fast and not at the table already."""
    game, seated = setup.game, [each.name for each in setup.entrants]
    benchmarks = game.features.measured_against[:1] if game.features and not game.file else ()
    fast = (each.name for each in game.strategies if each.name in benchmarks and speed_of(each) is FAST)
    return next((name for name in fast if name not in seated), None)


def time_notice(setup: Setup, expert: str, rate: float, tables: int, margin: float, budget: int) -> str:
    """Return how long measuring skill would take if all these tables were even, at `rate` games a second."""
    games = min(budget, tables * _GAMES_AT_UNIT_MARGIN / margin**2)
    minutes = math.ceil(games / rate / 60)
    time = counted(minutes, "minute") if minutes < 120 else counted(math.ceil(minutes / 60), "hour")
    other = f"--expert {name} is much faster" if (name := _fast_expert(setup)) else "Another --expert may be faster"
    return (
        f"With {expert}, about {float(f'{rate:.2g}'):,.10g} games a second are played here, so skill may take up to "
        f"about {time}, and less as tables drop out. {other}, and --margin {2 * margin:g} needs a quarter of the games."
    )
