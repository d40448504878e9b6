"""The tables among which `balance` chooses, with their jobs and their measures, which are those of `effect`."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from simulator.commands.balance.experts import FAST, SEARCHING, ExpertSpeed, speed_of
from simulator.commands.balance.options import BalanceOptions
from simulator.commands.common.axes import AxisExperiment
from simulator.commands.common.search_budget import within_search_budget
from simulator.commands.common.setup import Setup, Sources, fill_seats
from simulator.commands.effect.experiment import EffectCell, EffectExperiment
from simulator.errors import BadInput, unknown
from simulator.execution.jobs import Job
from simulator.reporting.axes import Skipped
from simulator.statistics import effects
from simulator.statistics.effects import Measure
from simulator.statistics.measure_names import PERCENTILES, RATES, rate_name
from simulator.statistics.racing import ALIKE, EXPERT
from simulator.statistics.tally import Tally

MOST_LISTED = 2_000  # a larger space is searched
ALL_EXPERTS = "experts"  # the sample in which every seat is the expert's
FEWEST_DEALS = 256  # at a first look, if the budget allows, for the normal approximations to hold
_SAMPLED = 200  # the tables of a larger space that are drawn at random
_BUDGET_FACTOR = 10  # times the game's usual number of games

Table = tuple[Any, ...]  # a value on each axis


class Space(EffectExperiment):
    """An effect's grid, with a cell for each table and strategy. It lays cells out, and leaves play to the race.

    Where there are too many tables to list, its `cells` are those of a random sample, and others are made on demand.
    """

    command = "balance"
    max_cells = 10**15
    options: BalanceOptions  # type: ignore[assignment]

    def read_setup(self, sources: Sources) -> Setup:
        return self.read_players(sources)

    def compiled_default_games(self) -> int:
        return _BUDGET_FACTOR * self.setup.game.default_games

    @property
    def size(self) -> int:
        """The number of combinations of the axes' values, playable or not."""
        return math.prod(map(len, self.axes.values()))

    @property
    def is_searched(self) -> bool:
        """Whether it has too many tables to list."""
        return self.size > MOST_LISTED

    @property
    def expert_speed(self) -> ExpertSpeed:
        """The defaults that suit the expert's kind."""
        return next((speed_of(each.strategy) for each in self.others), FAST)

    def expert_deals(self, wanted: int, sample: str, tables: int) -> int:
        """Return the deals for a first look with the expert at each of so many tables: fewer if it is slow."""
        if self.expert_speed is not SEARCHING:
            return max(min(wanted, FEWEST_DEALS), wanted // self.expert_speed.divisor)
        lineup = job_of(self.cells[0], sample).lineup
        return within_search_budget(wanted // SEARCHING.divisor, lineup.config, lineup.entrants, tables)

    def notices(self) -> list[str]:
        return AxisExperiment.notices(self)  # an effect's own are about the size of its jobs

    def combinations(self) -> Iterable[Sequence[Any]]:
        if not self.is_searched:
            return super().combinations()
        drawn = np.random.default_rng(self.setup.seed).integers(self.lengths, size=(_SAMPLED, len(self.axes)))
        return dict.fromkeys(map(self.table_at, drawn))

    @property
    def lengths(self) -> list[int]:
        """The number of values on each axis."""
        return [len(values) for values in self.axes.values()]

    def table_at(self, places: Iterable[float]) -> Table:
        """Return the table with these places on the axes, which count from 0."""
        return tuple(values[round(place)] for values, place in zip(self.axes.values(), places, strict=True))

    def check_cells(self) -> None:
        super().check_cells()
        self._cells: dict[Table, list[EffectCell]] = {tuple(each.at.values()): [] for each in self.skipped}
        self.listed = [tuple(each.at.values()) for each in self.cells]
        self.listed = [table for table in self.listed if self.cells_at(table)]
        self.cells = [cell for table in self.listed for cell in self.cells_at(table)]
        super().check_cells()

    def cells_at(self, table: Table) -> list[EffectCell]:
        """Return a table's cell for each strategy. One that cannot be played has none, and is added to `skipped`."""
        if table not in self._cells:
            at = self.at(table)
            try:
                self._cells[table] = [self.cell_at(at, strategy) for strategy in range(len(self.setup.entrants))]
            except BadInput as error:
                self._cells[table] = []
                self.skipped.append(Skipped(at=at, reason=str(error)))
        return self._cells[table]

    def at(self, table: Table) -> dict[str, Any]:
        """Return a table's values by axis."""
        return dict(zip(self.axes, table, strict=True))

    @cached_property
    def _derived(self) -> list[str]:
        game = self.setup.game
        return [*PERCENTILES, *(rate_name(event, game.length_unit) for event in game.counters)]

    def check_measures(self, names: Sequence[str]) -> None:
        """Raise BadInput unless each of these can be measured here."""
        known = list(dict.fromkeys(["length", *RATES, *self.setup.game.counters, *self._derived]))
        for name in names:
            if name not in known:
                raise unknown("measure", name, known, f" of {self.setup.game.name}")
        if "skill" in names and not self.others:
            raise BadInput("skill is an expert's edge, but there is no expert here. Name one with --expert.")

    def needs_events(self, names: Sequence[str] | None) -> bool:
        """Return whether any of these measures counts events. None stands for all measures."""
        return names is None or not set(names) <= {"length", *RATES, *PERCENTILES}

    def measures(
        self, cell: EffectCell, sample: str, tally: Tally, alpha: float, names: Sequence[str] | None
    ) -> dict[str, Measure]:
        """Return those measures of a sample that are among `names`, or for None all of them."""
        game, config = self.setup.game, cell.config
        counters = list(game.counters) if self.needs_events(names) else []
        if sample == EXPERT:
            return {"skill": effects.skill(tally, alpha, config.players)}
        lengths = game.length_range(config)
        found = effects.measures_of_play(tally, alpha, config.players, lengths, cell.seats_by, counters)
        if names is None or set(names) & set(self._derived):
            found |= effects.derived_measures(tally, alpha, lengths, counters, game.length_unit)
        return {name: each for name, each in found.items() if names is None or name in names}


def job_of(cell: EffectCell, sample: str) -> Job:
    """Return the job that plays one of a cell's samples. The caller sets its deals."""
    if sample == ALL_EXPERTS:
        assert cell.expert
        return replace(cell, entrants=fill_seats([cell.expert], cell.config.players), expert=None).jobs[0]
    return cell.jobs[0 if sample == ALIKE else 1]
