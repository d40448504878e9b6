"""The document of `run`."""

from dataclasses import dataclass

from msgspec import UNSET, UnsetType, to_builtins

from simulator.reporting.cells import CellDocument, CellResult, HasRates, Performance, rate_columns
from simulator.reporting.documents import Record
from simulator.reporting.tables import TextTable
from simulator.reporting.words import format_interval, format_percent


@dataclass(kw_only=True)
class SeatRates(HasRates):
    """The rates of one seat, whoever sat in it. Version 1.0 stored no loss rates."""

    seat: int
    win_rate: float
    win_rate_low: float
    win_rate_high: float
    loss_rate: float | UnsetType = UNSET
    loss_rate_low: float | UnsetType = UNSET
    loss_rate_high: float | UnsetType = UNSET


@dataclass(kw_only=True)
class RunFigures(CellResult):
    """What a run found at one table."""

    entrants: list[Performance]
    seats: list[SeatRates]

    @property
    def performances(self) -> list[Performance]:
        return self.entrants

    @property
    def order_matters(self) -> bool:
        return self.players > 2

    @property
    def seat_measures(self) -> list[str]:
        """The rates by seat to show."""
        return ["win"] if self.seats[0].loss_rate is UNSET else self.measures

    def own_records(self) -> dict[str, list[Record]]:
        return {"entrants": [each.record() for each in self.entrants], "seats": to_builtins(self.seats)}

    def when_all_alike(self) -> str:
        """Return a finding on the seats. One is named only if its interval is clear of another's."""
        by = self.seat_measures[0]
        least, *_, most = sorted(self.seats, key=lambda seat: seat.rate(by).value or 0)
        low, high, verb = least.rate(by), most.rate(by), "won" if by == "win" else "lost"
        if (high.low or 0) <= (low.high or 0):
            seats = (
                f"The seats {verb} from {format_percent(low)} to {format_percent(high)}, and their intervals overlap."
            )
        else:
            seats = (
                f"Seat {most.seat} {verb} most, with {format_percent(high)} "
                f"(95% interval {format_interval(high, 100)}), "
                f"and seat {least.seat} least, with {format_percent(low)} ({format_interval(low, 100)})."
            )
        return f"{super().when_all_alike()} {seats}"


@dataclass(kw_only=True)
class Run(RunFigures, CellDocument):
    """The document of `run`."""

    main_table = "entrants"

    def text_tables(self) -> list[TextTable]:
        seats = [[str(each.seat), *each.rate_cells(*self.seat_measures)] for each in self.seats]
        return [
            self.rates_table("Strategies"),
            TextTable("Seats", ["seat", *rate_columns(*self.seat_measures)], seats),
            *([self.scores_table(self.units)] if self.length_counts else []),
            self.lengths_table(self.units),
            *self.events_tables(),
        ]
