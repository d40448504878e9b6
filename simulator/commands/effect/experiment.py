"""Playing an effect: in each cell, a table where all play alike, and one with an expert among them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from msgspec import UNSET

from simulator.commands.common.axes import SAME, AxisExperiment, entrants_at
from simulator.commands.common.grid import Cell
from simulator.commands.common.setup import Setup, Sources, default_by, fill_seats, table_fields
from simulator.commands.effect.document import Change, Effect, Figure, MeasuredCell
from simulator.commands.effect.options import EffectOptions
from simulator.errors import BadInput
from simulator.execution.checking.differential import DifferentialCheck
from simulator.execution.driver import ROTATING
from simulator.execution.jobs import Job, JobProgress
from simulator.games.bundled import bundled_goals, networks_at
from simulator.games.specs import Entrant
from simulator.games.table_config import PLAYERS
from simulator.inputs.text import as_list
from simulator.learning.players import Goal
from simulator.statistics.effects import Measure, difference, direction_of, is_distorted, measures_of_play, skill
from simulator.statistics.intervals import ALPHA, UNKNOWN

_EXPERT_SHARE = 10  # the expert's table plays this many times fewer games
_FEWEST_EXPERT_GAMES = 10_000  # unless --games is fewer still


@dataclass(frozen=True)
class EffectCell(Cell):
    """A cell whose entrants all play alike. A second job seats the expert, if there is one, in place of the first."""

    keeps_games: bool
    expert: Entrant | None

    @cached_property
    def jobs(self) -> list[Job]:
        jobs = [self._job(self.entrants, self.games, self.keeps_games)]
        if self.expert:
            games = max(self.games // _EXPERT_SHARE, min(self.games, _FEWEST_EXPERT_GAMES))
            jobs.append(self._job(fill_seats([self.expert, self.entrants[0]], self.config.players), games, False))
        return jobs

    def _job(self, seated: Sequence[Entrant], games: int, keep_rows: bool) -> Job:
        lineup = replace(self.setup.lineup(self.config, seated, ROTATING), counts_events=True)
        return Job(lineup, games, keep_rows=keep_rows)

    @property
    def expert_notes(self) -> list[str]:
        """Why the expert may play less well at this table."""
        return list(self.expert.strategy.notes_for(self.config, self.expert.values)) if self.expert else []

    @property
    def notes(self) -> list[str]:
        return list(dict.fromkeys([*super().notes, *self.expert_notes]))

    @cached_property
    def networks(self) -> dict[str, str]:
        """The bundled networks of `strategy` and `expert`, where they play by one."""
        roles = {"strategy": self.entrants[0], "expert": self.expert}
        players = [replace(entrant, label=role) for role, entrant in roles.items() if entrant]
        return networks_at(self.setup.game, self.config, players)

    @property
    def seats_by(self) -> str:
        """The rate by which seats are compared."""
        return default_by(self.setup.game, self.config)

    def measures(self, played: Sequence[JobProgress], error: float) -> dict[str, Measure]:
        """Return each measure by name, from the progress of its jobs. Skill comes before the events."""
        game, players = self.setup.game, self.config.players
        lengths, counters = game.length_range(self.config), list(game.counters)
        own = list(measures_of_play(played[0].tally, error, players, lengths, self.seats_by, counters).items())
        of_expert = [("skill", skill(each.tally, error, players)) for each in played[1:]]
        return dict(own[:3] + of_expert + own[3:])

    def as_measured(self, measures: dict[str, Measure], withheld: list[str]) -> MeasuredCell:
        """Return its part of the document. `withheld` are the measures that unfinished games distort."""
        return MeasuredCell(
            at=self.at,
            **table_fields(self.setup.game, self.config),
            games=self.jobs[0].deals,
            expert_games=sum(job.deals for job in self.jobs[1:]),
            seats_by=self.seats_by,
            notes=self.notes,
            expert_notes=self.expert_notes,
            measures={name: Figure(*measure.estimate) for name, measure in measures.items()},
            networks=self.networks or UNSET,
            expert_unfinished=measures["skill"].censored if self.expert else None,
            withheld=withheld,
        )


class EffectExperiment(AxisExperiment[EffectCell]):
    """The experiment of `effect`. `others` holds its expert, if it has one."""

    command = "effect"
    default_network = SAME
    options: EffectOptions

    def read_setup(self, sources: Sources) -> Setup:
        options = self.options
        if (given := len(as_list(options.strategies))) > 1:
            raise BadInput(
                f"effect seats one strategy all round the table, but {given} are given. "
                "Give one -s, and name a stronger player with --expert."
            )
        setup = Setup.read(
            options.game, options.strategies, options, sources, lambda game: game.default_lineup[:1], PLAYERS.default
        )
        self.others = sources.entrants(setup.game, setup.game.expert if options.expert is None else options.expert)
        if len(self.others) > 1:
            raise BadInput(f"--expert takes one strategy, but {len(self.others)} are given.")
        everyone = [*setup.entrants, *self.others]
        check = DifferentialCheck(setup.game, everyone, options.no_jit, options.strict, sources.mismatches)
        return replace(setup, check=check)

    def cell_at(self, at: dict[str, Any]) -> EffectCell:
        setup, config = self.setup, self.setup.config(at)
        seated = fill_seats(entrants_at(at, setup), config.players)
        if setup.network and setup.network == setup.game.features.best_at_winning:
            seated = tuple(_playing_to_win(each) if each.is_built_in else each for each in seated)
        traits = {key: at[key] for key in setup.game.traits if key in at}
        expert = next((_playing_to_win(each).with_values(traits) for each in self.others), None)
        return EffectCell(at, setup, config, seated, self.games, self.options.keep_games, expert)

    def goals(self) -> set[Goal]:
        """Return only the goals that were asked for: a player who may choose plays to win in every cell."""
        players = [*(cell.entrants[0] for cell in self.cells), *self.others]
        return {goal for each in players for goal in bundled_goals(each)} - {Goal.AUTO}

    def check_cells(self) -> None:
        for expert in self.others:
            for trait in self.axes.keys() & self.setup.game.traits.keys() & set(expert.given):
                raise BadInput(f"{trait} is an axis, but is also fixed by --expert. Leave out one of them.")
        super().check_cells()

    def resolved_options(self) -> dict[str, Any]:
        return super().resolved_options() | {"expert": next((each.as_typed for each in self.others), None)}

    def document(self, played: Sequence[tuple[EffectCell, Sequence[JobProgress]]]) -> Effect:
        (first, first_jobs), *later = played
        # Each measure has an interval in each cell, and one for each difference. All of them hold together.
        error = ALPHA / (len(first.measures(first_jobs, ALPHA)) * (2 * len(played) - 1))
        baseline = first.measures(first_jobs, error)
        cells, effects = [first.as_measured(baseline, [])], []
        for cell, jobs in later:
            measures = cell.measures(jobs, error)
            withheld = [name for name, measure in measures.items() if is_distorted(measure, baseline[name])]
            cells.append(cell.as_measured(measures, withheld))
            for name, measure in measures.items():
                change = UNKNOWN if name in withheld else difference(measure, baseline[name])
                effects.append(Change(cell.at, name, *change, direction_of(change)))
        return Effect(
            **self.header(),
            strategy=self.setup.entrants[0].label,
            expert=next((each.label for each in self.others), None),
            meanings=dict(self.setup.game.counters),
            axes=list(self.axes),
            cells=cells,
            effects=effects,
            skipped=self.skipped,
        )


def _playing_to_win(player: Entrant) -> Entrant:
    """Return the player with the goal of winning, by which skill is measured, if it would choose its goal by table."""
    return player.with_values({"goal": "win"}) if player.values.get("goal") == "auto" else player


EXPERIMENT = EffectExperiment
