"""A run or a comparison in each cell of some axes."""

from collections.abc import Iterable, Sequence
from typing import Unpack

from msgspec import UNSET

from simulator.execution.jobs import Standing
from simulator.experiments.experiment import perform
from simulator.experiments.options import Options, Spec, SweepOptions
from simulator.experiments.plan import Plan
from simulator.games.game import Game
from simulator.reporting.documents import GameDocument
from simulator.reporting.kinds.sweep import Sweep, cell_at
from simulator.reporting.result import Result


def sweep(game: str, strategies: Spec | Iterable[Spec] | None = None, **options: Unpack[SweepOptions]) -> Result:
    """How does that change with decks, players, a rule or a strategy's parameter?"""
    return perform(SweepPlan, options, game=game, strategies=strategies)


class SweepPlan(Plan):
    command = "sweep"
    keywords = SweepOptions
    has_axes = True

    @classmethod
    def compares(cls, options: Options) -> bool:
        return options.flag("compare")

    def usual_games(self, game: Game) -> int:
        return -(-game.default_games // 10)

    def document(self, standings: Sequence[Standing]) -> GameDocument:
        cells = [cell_at(cell.at, trial) for cell, trial in zip(self.cells, self.results(standings), strict=True)]
        for cell, played in zip(cells, self.cells, strict=True):
            cell.networks = played.trial.networks or UNSET
        return Sweep(**self.header(), axes=list(self.axes), cells=cells, skipped=self.skipped)


EXPERIMENT = SweepPlan
