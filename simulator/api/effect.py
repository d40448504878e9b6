"""What a rule, a deck or another player does to the game itself."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Unpack

from msgspec import UNSET

from simulator.errors import BadInput
from simulator.execution.differential_check import DifferentialCheck
from simulator.execution.driver import ROTATING
from simulator.execution.jobs import Job, Standing
from simulator.experiments.axes import entrants_at
from simulator.experiments.experiment import perform
from simulator.experiments.options import BatchOptions, Options, Spec, TableOptions
from simulator.experiments.plan import SAME, Plan
from simulator.experiments.setup import Setup, Sources, fill_seats
from simulator.experiments.trial import Trial, table_of
from simulator.games.bundled import bundled_goals, networks_at
from simulator.games.conditions import PLAYERS
from simulator.games.features import Goal
from simulator.games.specs import Entrant
from simulator.inputs.text import listed
from simulator.reporting.documents import GameDocument
from simulator.reporting.kinds.effect import Change, Effect, Figure, MeasuredCell
from simulator.reporting.result import Result
from simulator.statistics.effects import Measure, difference, direction_of, is_distorted, measures_of_play, skill
from simulator.statistics.intervals import ERROR, UNKNOWN

USUAL_EXPERT = "master"
_FEWEST_EXPERT_GAMES = 10_000  # unless --games is fewer still


class EffectOptions(TableOptions, BatchOptions, total=False):
    vary: Mapping[str, Any] | Sequence[str] | None
    expert: Spec | None
    network: str | None


def effect(game: str, strategies: Spec | Iterable[Spec] | None = None, **options: Unpack[EffectOptions]) -> Result:
    """What does this rule, or another deck, do to the game? Each cell of the axes is held against the first."""
    return perform(EffectPlan, options, game=game, strategies=strategies)


@dataclass(frozen=True)
class EffectTrial(Trial):
    """A table where all play alike, and then the same with an expert in place of one of them."""

    expert: Entrant | None

    @cached_property
    def jobs(self) -> list[Job]:
        games = self.method.games
        jobs = [self._job(self.entrants, games, self.method.keep_games)]
        if self.expert:
            seated = fill_seats([self.expert, self.entrants[0]], self.conditions.players)
            jobs.append(self._job(seated, max(games // 10, min(games, _FEWEST_EXPERT_GAMES)), False))
        return jobs

    def _job(self, seated: Sequence[Entrant], games: int, keep_rows: bool) -> Job:
        lineup = replace(self.setup.lineup(self.conditions, seated, ROTATING), counts_events=True)
        return Job(lineup, games, keep_rows=keep_rows)

    @property
    def expert_notes(self) -> list[str]:
        return list(self.expert.strategy.notes_for(self.conditions, self.expert.values)) if self.expert else []

    @cached_property
    def networks(self) -> dict[str, str]:
        """The bundled networks of `strategy` and `expert`, where they play by one."""
        roles = {"strategy": self.entrants[0], "expert": self.expert}
        players = [replace(entrant, label=role) for role, entrant in roles.items() if entrant]
        return networks_at(self.setup.game, self.conditions, players)

    @property
    def notes(self) -> list[str]:
        return list(dict.fromkeys([*super().notes, *self.expert_notes]))

    @property
    def seats_by(self) -> str:
        return "loss" if self.setup.game.losses_matter(self.conditions) else "win"

    def measures(self, standings: Sequence[Standing], error: float) -> dict[str, Measure]:
        game, players = self.setup.game, self.conditions.players
        lengths, counters = game.length_range(self.conditions), list(game.counters)
        own = list(measures_of_play(standings[0].tally, error, players, lengths, self.seats_by, counters).items())
        of_expert = [("skill", skill(each.tally, error, players)) for each in standings[1:]]
        return dict(own[:3] + of_expert + own[3:])


class EffectPlan(Plan):
    command = "effect"
    keywords = EffectOptions
    has_axes = True
    usual_network = SAME

    def read_setup(self, options: Options, sources: Sources) -> Setup:
        if (given := len(listed(options.get("strategies")))) > 1:
            raise BadInput(
                f"effect seats one strategy all round the table, but {given} are given. "
                "Give one -s, and name a stronger player with --expert."
            )
        setup = Setup.read(options, sources, lambda game: game.default_lineup[:1], PLAYERS.default)
        usual = USUAL_EXPERT if setup.game.strategy(USUAL_EXPERT) else None
        self.others = sources.entrants(setup.game, options.get("expert", usual))
        if len(self.others) > 1:
            raise BadInput(f"--expert takes one strategy, but {len(self.others)} are given.")
        everyone = [*setup.entrants, *self.others]
        check = DifferentialCheck(setup.game, everyone, setup.no_jit, options.flag("strict"), sources.mismatches)
        return replace(setup, check=check)

    def trial_at(self, at: dict[str, Any]) -> EffectTrial:
        conditions, traits = self.setup.conditions(at), {key: at[key] for key in self.setup.game.traits if key in at}
        seated = fill_seats(entrants_at(at, self.setup), conditions.players)
        if self.setup.network and self.setup.network == self.setup.game.features.best_at_winning:
            seated = tuple(_out_to_win(each) if each.is_built_in else each for each in seated)
        expert = next((_out_to_win(each).with_values(traits) for each in self.others), None)
        return EffectTrial(self.setup, conditions, seated, self.method, expert)

    def goals(self) -> set[Goal]:
        """Return only the goals that were asked for: a player who may choose plays to win in every cell."""
        players = [*(cell.trial.entrants[0] for cell in self.cells), *self.others]
        return {goal for each in players for goal in bundled_goals(each)} - {Goal.AUTO}

    def _check_size(self) -> None:
        for expert in self.others:
            for trait in self.axes.keys() & self.setup.game.traits.keys() & set(expert.given):
                raise BadInput(f"{trait} is an axis, but is also fixed by --expert. Leave out one of them.")
        super()._check_size()

    def stored_options(self) -> dict[str, Any]:
        return super().stored_options() | {"expert": next((each.as_typed for each in self.others), None)}

    def document(self, standings: Sequence[Standing]) -> GameDocument:
        trials, by_cell = [self.trial_at(cell.at) for cell in self.cells], self.by_cell(standings)
        # Each measure has an interval in each cell, and one for each difference. All of them hold together.
        error = ERROR / (len(trials[0].measures(by_cell[0], ERROR)) * (2 * len(trials) - 1))
        measured = [trial.measures(own, error) for trial, own in zip(trials, by_cell, strict=True)]
        cells: list[MeasuredCell] = []
        effects: list[Change] = []
        for cell, trial, measures in zip(self.cells, trials, measured, strict=True):
            compared = measures if cells else {}
            withheld = [name for name, measure in compared.items() if is_distorted(measure, measured[0][name])]
            cells.append(
                MeasuredCell(
                    at=cell.at,
                    **table_of(self.setup.game, trial.conditions),
                    games=trial.jobs[0].deals,
                    expert_games=sum(job.deals for job in trial.jobs[1:]),
                    seats_by=trial.seats_by,
                    notes=trial.notes,
                    expert_notes=trial.expert_notes,
                    measures={name: Figure(*measure.estimate) for name, measure in measures.items()},
                    networks=trial.networks or UNSET,
                    expert_unfinished=measures["skill"].cut_off if trial.expert else None,
                    withheld=withheld,
                )
            )
            for name, measure in compared.items():
                change = UNKNOWN if name in withheld else difference(measure, measured[0][name])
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


def _out_to_win(expert: Entrant) -> Entrant:
    """Skill goes by wins, so a player who would choose its goal by the table must not settle for surviving."""
    return expert.with_values({"goal": "win"}) if expert.values.get("goal") == "auto" else expert


EXPERIMENT = EffectPlan
