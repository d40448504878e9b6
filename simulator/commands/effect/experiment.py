"""Playing an effect: in each cell, a table where all play alike, and one with an expert among them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from msgspec import UNSET

from simulator.commands.common.axes import SAME, AxisExperiment, entrants_at
from simulator.commands.common.grid import Cell
from simulator.commands.common.search_budget import within_search_budget
from simulator.commands.common.setup import Setup, Sources, default_by, fill_seats, table_fields
from simulator.commands.effect.document import Effect
from simulator.commands.effect.figures import Change, Figure, MeasuredCell
from simulator.commands.effect.options import EffectOptions
from simulator.errors import BadInput
from simulator.execution.checking.differential import DifferentialCheck
from simulator.execution.driver import ROTATING
from simulator.execution.jobs import Job, JobProgress
from simulator.games.bundled import bundled_goals, networks_at
from simulator.games.specs import Entrant
from simulator.games.table_config import PLAYERS, read_config, usual_players
from simulator.games.tree_search import MCTS, TreeSearchStrategy
from simulator.inputs.text import as_list
from simulator.learning.players import Goal
from simulator.statistics import effects
from simulator.statistics.effects import Measure
from simulator.statistics.intervals import ALPHA, UNKNOWN, alpha_at_look, direction_of, look_for
from simulator.statistics.measure_names import PERCENTILES
from simulator.statistics.quantiles import pooled
from simulator.statistics.tally import Tally

_EXPERT_SHARE = 10  # the expert's table plays this many times fewer games
_FEWEST_EXPERT_GAMES = 10_000  # unless --games is fewer still
_SEARCH_GAMES = 1_000  # the most that it plays with tree search, unless --games is above the game's usual number
_NO_EXPERT = "none"
# The main measures' intervals were released with all of alpha, so the derived ones add only this share of it.
_DERIVED_SHARE = 0.2
_QUALITIES_OF_PLAY = 3  # length, unfinished and seat advantage, which come before skill and the events


@dataclass(frozen=True)
class EffectCell(Cell):
    """A cell whose entrants all play alike. A second job seats the expert, if there is one, in place of the first.

    Attributes:
        precision: If it is given, each job stops once its measures are known to within this.
        intervals: How many intervals of each measure must hold together, over all cells and their differences.
        cells: How many cells share the budget for tree search.
    """

    keeps_games: bool
    expert: Entrant | None
    precision: float | None = None
    intervals: int = 1
    cells: int = 1

    @cached_property
    def jobs(self) -> list[Job]:
        jobs = [self._job(self.entrants, self.games, self._of_play, self.keeps_games)]
        if self.expert:
            seated = fill_seats([self.expert, self.entrants[0]], self.config.players)
            games = self.games if self.precision else self._expert_games(seated)
            jobs.append(self._job(seated, games, self._of_expert, False))
        return jobs

    def _expert_games(self, seated: Sequence[Entrant]) -> int:
        """Return the games of the table at which these play, the expert first."""
        if not isinstance(seated[0].strategy, TreeSearchStrategy):
            return max(self.games // _EXPERT_SHARE, min(self.games, _FEWEST_EXPERT_GAMES))
        usual = within_search_budget(_SEARCH_GAMES, self.config, seated, self.cells)
        return min(self.games, max(usual, usual * self.games // self.setup.game.default_games))

    def _job(
        self,
        seated: Sequence[Entrant],
        games: int,
        measure: Callable[[Tally, float], dict[str, Measure]],
        keep_rows: bool,
    ) -> Job:
        def stop(tally: Tally, look: int) -> str | None:
            measures = measure(tally, alpha_at_look(look))
            return "precision" if effects.is_precise(measures, self.precision or 0.0) else None

        lineup = replace(self.setup.lineup(self.config, seated, ROTATING), counts_events=True)
        return Job(lineup, games, stop=stop if self.precision else None, keep_rows=keep_rows)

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

    def measures(self, played: Sequence[JobProgress]) -> dict[str, Measure]:
        """Return each main measure by name, from the progress of its jobs. Without the expert's, there is no skill."""
        own = list(self._of_play(played[0].tally, self._alpha(played[0])).items())
        of_expert = [item for each in played[1:] for item in self._of_expert(each.tally, self._alpha(each)).items()]
        return dict(own[:_QUALITIES_OF_PLAY] + of_expert + own[_QUALITIES_OF_PLAY:])

    def derived_measures(self, main: JobProgress) -> dict[str, Measure]:
        """Return the percentiles of length and the events' rates by name, from the progress of its first job."""
        game, counters = self.setup.game, list(self.setup.game.counters)
        error = _DERIVED_SHARE * self._alpha(main) / (self.intervals * (len(PERCENTILES) + len(counters)))
        return effects.derived_measures(main.tally, error, game.length_range(self.config), counters, game.length_unit)

    def _of_play(self, tally: Tally, alpha: float) -> dict[str, Measure]:
        game, error = self.setup.game, self._error(alpha)
        lengths, counters = game.length_range(self.config), list(game.counters)
        return effects.measures_of_play(tally, error, self.config.players, lengths, self.seats_by, counters)

    def _of_expert(self, tally: Tally, alpha: float) -> dict[str, Measure]:
        return {"skill": effects.skill(tally, self._error(alpha), self.config.players)}

    def _alpha(self, progress: JobProgress) -> float:
        """Return the alpha that a finished job has left, after any early looks at it."""
        return alpha_at_look(look_for(progress.deals, 1)) if self.precision else ALPHA

    def _error(self, alpha: float) -> float:
        """Return the share of alpha that falls to one interval of a main measure, by Bonferroni's correction."""
        return alpha / (self.intervals * (_QUALITIES_OF_PLAY + bool(self.expert) + len(self.setup.game.counters)))

    def as_measured(
        self, played: Sequence[JobProgress], measures: dict[str, Measure], withheld: list[str]
    ) -> MeasuredCell:
        """Return its part of the document. `withheld` are the measures that unfinished games distort."""
        tally = played[0].tally
        return MeasuredCell(
            at=self.at,
            **table_fields(self.setup.game, self.config),
            games=played[0].deals,
            expert_games=sum(each.deals for each in played[1:]),
            seats_by=self.seats_by,
            notes=self.notes,
            expert_notes=self.expert_notes,
            measures={name: Figure(*measure.estimate) for name, measure in measures.items()},
            networks=self.networks or UNSET,
            expert_unfinished=measures["skill"].censored if self.expert else None,
            withheld=withheld,
            stopped=min(str(each.stopped) for each in played),  # "cap" if either job fell short of "precision"
            length_counts={str(length): count for (length,), count in sorted(tally["lengths"].items())},
            score_counts={str(score): count for score, count in pooled(tally.rows_of("scores").values()).items()},
        )


class EffectExperiment(AxisExperiment[EffectCell]):
    """The experiment of `effect`. `others` holds its expert, if it has one."""

    command = "effect"
    default_network = SAME
    options: EffectOptions

    def read_setup(self, sources: Sources) -> Setup:
        if (given := len(as_list(self.options.strategies))) > 1:
            raise BadInput(
                f"effect seats one strategy all round the table, but {given} are given. "
                "Give one -s, and name a stronger player with --expert."
            )
        return self.read_players(sources)

    def read_players(self, sources: Sources) -> Setup:
        """Return the checked set-up with all its strategies, and put the expert into `others`."""
        options = self.options
        setup = Setup.read(
            options.game, options.strategies, options, sources, lambda game: game.default_lineup[:1], PLAYERS.default
        )
        expert = options.expert
        if expert is None and not sources.is_stored:  # a stored run names its expert, if it had one
            expert = None if _searches_in_python(setup) else setup.game.expert
        self.others = sources.entrants(setup.game, None if expert == _NO_EXPERT else expert)
        if len(self.others) > 1:
            raise BadInput(f"--expert takes one strategy, but {len(self.others)} are given.")
        everyone = [*setup.entrants, *self.others]
        check = DifferentialCheck(setup.game, everyone, options.no_jit, options.strict, sources.mismatches)
        return replace(setup, check=check)

    def cell_at(self, at: dict[str, Any], strategy: int = 0) -> EffectCell:
        """Return the cell with these values on the axes, in which all play the strategy with this index."""
        setup, config = self.setup, self.setup.config(at)
        seated = fill_seats([entrants_at(at, setup)[strategy]], config.players)
        if setup.network and setup.network == setup.game.features.best_at_winning:
            seated = tuple(_playing_to_win(each) if each.is_built_in else each for each in seated)
        traits = {key: at[key] for key in setup.game.traits if key in at}
        expert = next((_playing_to_win(each).with_values(traits) for each in self.others), None)
        cells, precision = math.prod(map(len, self.axes.values())), self.options.precision
        if precision and cells > 1:
            precision /= 2  # a difference's interval is at most as wide as its two cells' together
        keeps_games = self.options.keep_games
        return EffectCell(at, setup, config, seated, self.games, keeps_games, expert, precision, 2 * cells - 1, cells)

    def goals(self) -> set[Goal]:
        """Return only the goals that were asked for: a player who may choose plays to win in every cell."""
        players = [*(cell.entrants[0] for cell in self.cells), *self.others]
        return {goal for each in players for goal in bundled_goals(each)} - {Goal.AUTO}

    def check_cells(self) -> None:
        for expert in self.others:
            for trait in self.axes.keys() & self.setup.game.traits.keys() & set(expert.given):
                raise BadInput(f"{trait} is an axis, but is also fixed by --expert. Leave out one of them.")
        super().check_cells()

    def notices(self) -> list[str]:
        fewest = min((job.deals for cell in self.cells for job in cell.jobs[1:]), default=self.games)
        if fewest >= min(self.games, _SEARCH_GAMES):
            return super().notices()
        return [
            *super().notices(),
            f"{self.others[0].label} is slow in this game, so its table plays as few as {fewest:,} games, and skill is "
            f"measured roughly. With --games above {self.setup.game.default_games:,} it plays more, in proportion.",
        ]

    def resolved_options(self) -> dict[str, Any]:
        return super().resolved_options() | {"expert": next((each.as_typed for each in self.others), None)}

    def document(self, played: Sequence[tuple[EffectCell, Sequence[JobProgress]]]) -> Effect:
        cells: list[MeasuredCell] = []
        changes: list[Change] = []
        baseline: dict[str, Measure] = {}
        for planned, jobs in played:
            # Each measure has an interval in each cell that was not skipped, and one for each difference.
            cell = replace(planned, intervals=2 * len(played) - 1)
            derived = cell.derived_measures(jobs[0])
            measures = cell.measures(jobs) | derived
            withheld = [name for name in baseline if effects.is_distorted(measures[name], baseline[name])]
            cells.append(cell.as_measured(jobs, measures, withheld))
            for name in baseline:
                change = UNKNOWN if name in withheld else effects.difference(measures[name], baseline[name])
                changes.append(Change(cell.at, name, *change, direction_of(change)))
            baseline = baseline or measures
        return Effect(
            **self.header(),
            strategy=self.setup.entrants[0].label,
            expert=next((each.label for each in self.others), None),
            meanings=dict(self.setup.game.counters),
            axes=list(self.axes),
            cells=cells,
            effects=sorted(changes, key=lambda each: each.measure in derived),
            derived=list(derived),
            skipped=self.skipped,
        )


def _searches_in_python(setup: Setup) -> bool:
    """Return whether the game's expert would search by rules in plain Python, which takes hours."""
    game = setup.game
    if game.expert != MCTS or not game.file:
        return False
    custom = setup.check.config(read_config(game, setup.players or usual_players(game), None, None, None)).custom
    return custom is not None and custom.in_python


def _playing_to_win(player: Entrant) -> Entrant:
    """Return the player with the goal of winning, by which skill is measured, if it would choose its goal by table."""
    return player.with_values({"goal": "win"}) if player.values.get("goal") == "auto" else player


EXPERIMENT = EffectExperiment
