"""Playing a comparison: seats are drawn at random for each deal, which is then played in every rotation."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from simulator.commands.common.grid import GridExperiment
from simulator.commands.common.rates import RateCell, first_entrants_rates
from simulator.commands.common.setup import Setup, Sources, fill_seats
from simulator.commands.compare.document import Comparison, Matchup
from simulator.commands.compare.options import CompareOptions
from simulator.errors import BadInput
from simulator.execution.driver import BALANCED, ROTATING
from simulator.execution.jobs import Job, JobProgress
from simulator.games.game import Game
from simulator.games.specs import Entrant
from simulator.games.table_config import PLAYERS
from simulator.statistics.estimates import ClusteredEstimates, Group, IndependentEstimates
from simulator.statistics.tally import Tally

_MATCHUP_SHARE = 10  # each matchup plays this many times fewer games than the comparison


@dataclass(frozen=True)
class CompareCell(RateCell):
    """A cell whose entrants may be more or fewer than its seats. `uncapped_games` is `games` without an early stop."""

    options: CompareOptions
    uncapped_games: int

    @property
    def margin(self) -> float:
        return self.options.margin

    @cached_property
    def jobs(self) -> list[Job]:
        config, games = self.config, -(-self.uncapped_games // _MATCHUP_SHARE)
        tables = (fill_seats(pair, config.players) for pair in self._matchups)
        lineups = (self.setup.lineup(config, table, ROTATING, self.options.by) for table in tables)
        return [self.main_job(BALANCED), *(Job(lineup, games) for lineup in lineups)]

    @property
    def _matchups(self) -> list[tuple[Entrant, Entrant]]:
        return list(itertools.permutations(self.entrants, 2)) if self.options.matchups else []

    def estimates(self, tally: Tally, error: float) -> ClusteredEstimates:
        return ClusteredEstimates(tally, error, self.config.players, len(self.entrants), self.options.by)

    def contestants(self, estimates: IndependentEstimates) -> list[Group]:
        return self.ranking(estimates)

    def fields(self, played: Sequence[JobProgress]) -> dict[str, Any]:
        """Return the fields of CompareFigures, from the progress of its jobs."""
        estimates = self.final_estimates(played[0])
        ranked = self.ranking(estimates)
        matchups = [
            Matchup(strategy=one.label, spec=one.spec, against=other.label, **first_entrants_rates(job.tally))
            for (one, other), job in zip(self._matchups, played[1:], strict=True)
        ]
        return self.shared_fields(played[0], estimates, ranked) | {
            "margin": self.margin,
            "ranking": [
                replace(self.performance(estimates, place), seats_played=estimates.seats_played(place))
                for (place,) in ranked
            ],
            "pairs": self.pairs(estimates),
            **({"matchups": matchups} if matchups else {}),
        }


class CompareExperiment(GridExperiment[CompareCell]):
    """The experiment of `compare`."""

    command = "compare"
    options: CompareOptions

    def read_setup(self, sources: Sources) -> Setup:
        return read_comparison(self.options, sources)

    def cell_at(self, at: dict[str, Any]) -> CompareCell:
        setup, entrants = self.setup, by_label(self.setup.entrants)
        return CompareCell(at, setup, setup.config(), entrants, self.games, self.options, self.uncapped_games)

    def resolved_options(self) -> dict[str, Any]:
        return super().resolved_options() | {"strategies": [each.as_typed for each in self.cells[0].entrants]}

    def document(self, played: Sequence[tuple[CompareCell, Sequence[JobProgress]]]) -> Comparison:
        ((cell, jobs),), game = played, self.setup.game
        is_default = [each.label for each in cell.entrants] == sorted(_default_field(game))
        stronger = list(game.strong_but_slow) if is_default else []
        return Comparison(**self.header(), **cell.fields(jobs), stronger=stronger)


def read_comparison(options: CompareOptions, sources: Sources) -> Setup:
    """Return the set-up of a comparison, or raise BadInput."""
    setup = Setup.read(options.game, options.strategies, options, sources, _default_field, PLAYERS.default)
    (first, *rivals), everyone = setup.entrants, _default_field(setup.game)
    if not rivals:
        raise BadInput(
            f"A comparison needs two or more strategies, but only {first.label} is given. "
            f"Add another, such as -s {next((name for name in everyone if name != first.name), everyone[0])}."
        )
    return setup


def by_label(entrants: Iterable[Entrant]) -> tuple[Entrant, ...]:
    """Return the entrants sorted by label, so that the order in which they were given cannot matter."""
    return tuple(sorted(entrants, key=lambda entrant: entrant.label))


def _default_field(game: Game) -> list[str]:
    """Return the strategies that are compared when none is named."""
    return [each.name for each in game.strategies if each.name not in game.left_out_of_compare]


EXPERIMENT = CompareExperiment
