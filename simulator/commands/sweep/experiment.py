"""Playing a sweep: each cell is that of a run, or with --compare that of a comparison."""

from collections.abc import Sequence
from typing import Any

from msgspec import UNSET

from simulator.commands.common.axes import AxisExperiment, entrants_at
from simulator.commands.common.setup import Setup, Sources, fill_seats
from simulator.commands.compare.experiment import CompareCell, by_label, read_comparison
from simulator.commands.run.experiment import RunCell, check_something_to_decide
from simulator.commands.sweep.document import Sweep, SweptComparison, SweptRun
from simulator.commands.sweep.options import ONLY_IN_A_COMPARISON, SweepOptions
from simulator.errors import BadInput
from simulator.execution.jobs import JobProgress

MAX_MATCHUPS = 100_000
_CELL_SHARE = 10  # without --games, each cell plays this many times fewer games than a run


class SweepExperiment(AxisExperiment[RunCell | CompareCell]):
    """The experiment of `sweep`."""

    command = "sweep"
    options: SweepOptions

    def read_setup(self, sources: Sources) -> Setup:
        options = self.options
        if options.compare:
            return read_comparison(options, sources)
        for name in ONLY_IN_A_COMPARISON:
            if name in options.given and getattr(options, name):
                flag = options.flag(name)
                raise BadInput(f"{flag} has no effect outside a comparison. Add --compare, or leave it out.")
        return super().read_setup(sources)

    def compiled_default_games(self) -> int:
        return -(-self.setup.game.default_games // _CELL_SHARE)

    def cell_at(self, at: dict[str, Any]) -> RunCell | CompareCell:
        setup, config, entrants = self.setup, self.setup.config(at), entrants_at(at, self.setup)
        if self.options.compare:
            return CompareCell(at, setup, config, by_label(entrants), self.games, self.options, self.uncapped_games)
        return RunCell(at, setup, config, fill_seats(entrants, config.players), self.games, self.options)

    def check_cells(self) -> None:
        super().check_cells()
        if not self.options.compare:
            check_something_to_decide(self.cells)
        count = len(self.setup.entrants)
        if self.options.matchups and len(self.cells) * count * (count - 1) > MAX_MATCHUPS:
            raise BadInput(
                f"This sweep has more than {MAX_MATCHUPS:,} matchups. Shorten an axis, or leave out --matchups."
            )

    def document(self, played: Sequence[tuple[RunCell | CompareCell, Sequence[JobProgress]]]) -> Sweep:
        swept = SweptComparison if self.options.compare else SweptRun
        cells = [swept(at=cell.at, networks=cell.networks or UNSET, **cell.fields(jobs)) for cell, jobs in played]
        return Sweep(**self.header(), axes=list(self.axes), cells=list(cells), skipped=self.skipped)


EXPERIMENT = SweepExperiment
