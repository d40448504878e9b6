"""How many games with tree search a command plays by default. It goes by counted work, so a seed keeps its result."""

from collections.abc import Sequence

from simulator.games.game import TableConfig
from simulator.games.specs import Entrant
from simulator.games.tree_search import TreeSearchStrategy

BUDGET = 750_000_000  # imagined decisions in a whole command, which take one core about a minute at most
_FEWEST_GAMES = 20


def within_search_budget(games: int, config: TableConfig, entrants: Sequence[Entrant], cells: int) -> int:
    """Return `games`, or fewer if searching by these entrants would exceed the share of one of so many cells."""
    work = sum(
        each.strategy.work_for(config, each.values)
        for each in entrants
        if isinstance(each.strategy, TreeSearchStrategy)
    )
    if not work:
        return games
    return min(games, max(_FEWEST_GAMES, BUDGET * len(entrants) // (work * config.players * cells)))
