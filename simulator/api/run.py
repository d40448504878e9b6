"""One line-up at one table."""

from collections.abc import Iterable, Sequence
from typing import Unpack

from simulator.execution.jobs import Standing
from simulator.experiments.experiment import perform
from simulator.experiments.options import RunOptions, Spec
from simulator.experiments.plan import Plan
from simulator.reporting.kinds.run import Run
from simulator.reporting.result import Result


def run(game: str, strategies: Spec | Iterable[Spec] | None = None, **options: Unpack[RunOptions]) -> Result:
    """What happens at this table? Win rates, scores, lengths and seat advantage."""
    return perform(RunPlan, options, game=game, strategies=strategies)


class RunPlan(Plan):
    command = "run"
    keywords = RunOptions

    def document(self, standings: Sequence[Standing]) -> Run:
        (trial,) = self.results(standings)
        return Run(**self.header(), **vars(trial))


EXPERIMENT = RunPlan
