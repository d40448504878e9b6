"""Strategies ranked in fair seatings."""

from collections.abc import Iterable, Sequence
from typing import Any, Unpack

from simulator.execution.jobs import Standing
from simulator.experiments.experiment import perform
from simulator.experiments.options import CompareOptions, Options, Spec
from simulator.experiments.plan import Plan, default_field
from simulator.reporting.kinds.compare import Comparison
from simulator.reporting.result import Result

_STRONGER = ("master", "planner")  # too slow for the default list


def compare(game: str, strategies: Iterable[Spec] | None = None, **options: Unpack[CompareOptions]) -> Result:
    """Which strategy is best, by how much, and could that be chance?"""
    return perform(ComparePlan, options, game=game, strategies=strategies)


class ComparePlan(Plan):
    command = "compare"
    keywords = CompareOptions

    @classmethod
    def compares(cls, options: Options) -> bool:
        return True

    def stored_options(self) -> dict[str, Any]:
        by_label = sorted(self.setup.entrants, key=lambda each: each.label)
        return super().stored_options() | {"strategies": [entrant.as_typed for entrant in by_label]}

    def document(self, standings: Sequence[Standing]) -> Comparison:
        (trial,), game = self.results(standings), self.setup.game
        is_default = sorted(each.label for each in self.setup.entrants) == sorted(default_field(game))
        stronger = [name for name in _STRONGER if is_default and name in game.left_out_of_compare]
        return Comparison(**self.header(), **vars(trial), stronger=stronger)


EXPERIMENT = ComparePlan
