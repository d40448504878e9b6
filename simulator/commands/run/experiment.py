"""Playing a run: one line-up, which moves on one seat with each game."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from simulator.commands.common.grid import GridExperiment
from simulator.commands.common.rates import RateCell
from simulator.commands.common.setup import fill_seats
from simulator.commands.run.document import Run, SeatRates
from simulator.commands.run.options import RunOptions
from simulator.errors import BadInput
from simulator.execution.driver import ROTATING
from simulator.execution.jobs import Job, JobProgress
from simulator.inputs.options import BY
from simulator.statistics.estimates import IndependentEstimates
from simulator.statistics.intervals import Estimate


@dataclass(frozen=True)
class RunCell(RateCell):
    """A cell with an entrant for each seat."""

    @cached_property
    def jobs(self) -> list[Job]:
        return [self.main_job(ROTATING)]

    def rates(self, estimates: IndependentEstimates) -> list[Estimate]:
        seats = [rate for by in {"win", self.options.by} for rate in estimates.seat_rates(self.config.players, by)]
        return super().rates(estimates) + seats

    def fields(self, played: Sequence[JobProgress]) -> dict[str, Any]:
        """Return the fields of RunFigures, from the progress of its jobs."""
        estimates = self.final_estimates(played[0])
        best, *others = self.ranking(estimates)
        own_clones = next(group for group in self.clones if best[0] in group)  # they are no rivals
        rivals = [best, *(other for other in others if other[0] not in own_clones)]
        by_seat = zip(*(estimates.seat_rates(self.config.players, by) for by in BY.words), strict=True)
        return self.shared_fields(played[0], estimates, rivals) | {
            "entrants": [self.performance(estimates, place) for place in range(len(self.entrants))],
            "seats": [
                SeatRates(seat=seat, **wins.fields("win_rate"), **losses.fields("loss_rate"))
                for seat, (wins, losses) in enumerate(by_seat, 1)
            ],
        }


def check_something_to_decide(cells: Sequence[RateCell]) -> None:
    """Raise BadInput if --until-decided is given for runs in which everyone plays the same way."""
    if all(cell.options.until_decided and len(cell.clones) < 2 for cell in cells):
        raise BadInput("--until-decided has no effect: everyone plays the same way. Give --precision or --games.")


class RunExperiment(GridExperiment[RunCell]):
    """The experiment of `run`."""

    command = "run"
    options: RunOptions

    def cell_at(self, at: dict[str, Any]) -> RunCell:
        config = self.setup.config()
        seated = fill_seats(self.setup.entrants, config.players)
        return RunCell(at, self.setup, config, seated, self.games, self.options)

    def check_cells(self) -> None:
        super().check_cells()
        check_something_to_decide(self.cells)

    def document(self, played: Sequence[tuple[RunCell, Sequence[JobProgress]]]) -> Run:
        ((cell, jobs),) = played
        return Run(**self.header(), **cell.fields(jobs))


EXPERIMENT = RunExperiment
