"""The built-in strategies, for other strategies to call, as in `built_in.tactician(view)`."""

from typing import TYPE_CHECKING

from simulator.games.shiesta.strategies import catalogue as _catalogue

if TYPE_CHECKING:
    from simulator.strategies.strategy import Strategy

    def __getattr__(name: str) -> Strategy: ...


globals().update({each.name: each for each in _catalogue.STRATEGIES})
