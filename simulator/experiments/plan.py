"""An experiment made of trials: one for a run or a comparison, and one in each cell of a sweep."""

import itertools
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

from simulator.errors import BadInput
from simulator.execution.checkpoints import SavedLedger
from simulator.execution.executor import Executor
from simulator.execution.jobs import Job, Standing
from simulator.execution.runner import Ledger
from simulator.experiments.axes import entrants_at, read_axes
from simulator.experiments.experiment import GameExperiment
from simulator.experiments.options import Options
from simulator.experiments.replays import read_number, replay_game
from simulator.experiments.setup import SIZES, Setup, Sources, is_series
from simulator.experiments.trial import FOR_COMPARISONS, Method, Trial
from simulator.games.bundled import bundled_goals, changing, network_names
from simulator.games.conditions import PLAYERS, decks_have_no_effect
from simulator.games.features import Goal, goal_at
from simulator.games.game import Game
from simulator.inputs.options import Choice
from simulator.kernel.match import MAX_DECKS
from simulator.reporting.documents import Document, GameDocument, Json, Timing
from simulator.reporting.kinds.sweep import Skipped
from simulator.reporting.notices import network_change
from simulator.reporting.trials import TrialResult
from simulator.storage.folder import RunFolder
from simulator.storage.game_rows import MAX_KEPT_GAMES, GameRows, Source
from simulator.usercode.strategy import Strategy

MAX_JOBS = 100_000

# Beside a network's name, --network takes these: one network for all cells, or the best for each.
SAME, BY_TABLE = "same", "by_table"


@dataclass(frozen=True)
class Cell:
    at: dict[str, Any]
    trial: Trial


def default_field(game: Game) -> list[str]:
    """Who is compared when nobody is named."""
    return [each.name for each in game.strategies if each.name not in game.left_out_of_compare]


class Plan(GameExperiment):
    """Its jobs are checkpointed as they go, and any game of a cell's first job can be replayed."""

    in_studies = True
    has_axes: ClassVar[bool] = False
    usual_network: ClassVar[str] = BY_TABLE

    def __init__(self, options: Options, sources: Sources) -> None:
        compares = self.compares(options)
        series = [name for name in SIZES if self.has_axes and is_series(options.get(name))]
        self.setup = self.read_setup(Options(options | dict.fromkeys(series)), sources)
        self.method = Method.read(options, compares, self.usual_games(self.setup.game), self.has_axes)
        if compares:
            self._check_has_rivals()
        if self.method.events and not self.setup.game.counters:
            raise BadInput(f"--events has no effect: {self.setup.game.name} declares no events to count.")
        self.axes = (read_axes(options, self.setup) or {"decks": self._default_decks()}) if self.has_axes else {}
        self.setup = replace(self.setup, **dict.fromkeys(self.axes.keys() & SIZES))  # type: ignore[arg-type]
        self._has_usual_games = self.method.games_given is None or bool(options.get("has_usual_games"))
        self._make_cells()
        if self.has_axes:
            self._check_decks_count()
            self._choose_network(options.get("network"))
        self._scale_usual_games()

    def _scale_usual_games(self) -> None:
        first = self.cells[0].trial
        usual_games = self.setup.usual_games(self.method.usual_games, first.conditions, [*first.entrants, *self.others])
        if usual_games != self.method.usual_games:
            self.method = replace(self.method, usual_games=usual_games)
            self._make_cells()
        self._ledger: Ledger | None = None

    @classmethod
    def compares(cls, options: Options) -> bool:
        return False

    @classmethod
    def study_keys(cls, options: Options | None = None) -> list[str]:
        useless = () if options is None or cls.compares(options) else FOR_COMPARISONS
        return [key for key in super().study_keys() if key not in useless]

    def read_setup(self, options: Options, sources: Sources) -> Setup:
        if self.compares(options):
            return Setup.read(options, sources, default_field, PLAYERS.default)
        return Setup.read(options, sources)

    def usual_games(self, game: Game) -> int:
        return game.default_games

    def trial_at(self, at: dict[str, Any]) -> Trial:
        """Raises BadInput if the cell cannot be played."""
        return Trial.of(self.setup, self.setup.conditions(at), entrants_at(at, self.setup), self.method)

    @abstractmethod
    def document(self, standings: Sequence[Standing]) -> GameDocument:
        """What was found, from a standing for each of `jobs`."""

    def _check_has_rivals(self) -> None:
        (first, *rivals), everyone = self.setup.entrants, default_field(self.setup.game)
        if not rivals:
            raise BadInput(
                f"A comparison needs two or more strategies, but only {first.label} is given. "
                f"Add another, such as -s {next((name for name in everyone if name != first.name), everyone[0])}."
            )

    def _default_decks(self) -> list[int]:
        if self.setup.decks:
            return [self.setup.decks]
        table = self.setup.conditions()
        counts = list(range(table.decks, min(table.decks + 3, MAX_DECKS) + 1))
        return [1] if self.setup.names_idle_decks([table], counts) else counts

    def _check_decks_count(self) -> None:
        tables = (cell.trial.conditions for cell in self.cells)
        if self.setup.names_idle_decks(tables, self.axes.get("decks", [self.setup.decks])):
            raise decks_have_no_effect(self.setup.game)

    def _choose_network(self, given: object) -> None:
        """Hold `master` to the network that --network asks for. A stored set-up that names none lets it choose."""
        names = network_names(self.setup.game)
        if given is None:
            choice = BY_TABLE if self.setup.sources.is_stored else self.usual_network
        elif any(cell.trial.networks for cell in self.cells):
            choice = Choice(words=dict.fromkeys([SAME, BY_TABLE, *names], 0), default=SAME).read("network", given)
        else:
            raise BadInput("--network has no effect: no strategy here plays by the networks of master. Leave it out.")
        if choice == SAME and self.changes_network:
            choice = self.setup.game.features.common_network(only_to_win=Goal.SURVIVE not in self.goals())
        if choice in names:
            self.setup = replace(self.setup, network=str(choice))
            self._make_cells()

    def goals(self) -> set[Goal]:
        """Return what the players who use a bundled network seek, over all cells."""
        return {
            goal_at(self.setup.game, cell.trial.conditions, goal)
            for cell in self.cells
            for entrant in cell.trial.entrants
            for goal in bundled_goals(entrant)
        }

    @property
    def changes_network(self) -> bool:
        return bool(changing(cell.trial.networks for cell in self.cells))

    def _make_cells(self) -> None:
        self.cells: list[Cell] = []
        self.skipped: list[Skipped] = []
        for values in itertools.product(*self.axes.values()):
            self._add_cell(dict(zip(self.axes, values, strict=True)))
        self._check_size()

    def _add_cell(self, at: dict[str, Any]) -> None:
        try:
            self.cells.append(Cell(at, self.trial_at(at)))
        except BadInput as error:
            if not self.axes:
                raise
            self.skipped.append(Skipped(at=at, reason=str(error)))

    def _check_size(self) -> None:
        if not self.cells:
            raise BadInput(f"No cell of this {self.command} can be played. {self.skipped[0].reason}")
        count = len(self.setup.entrants)
        if self.method.matchups and len(self.cells) * count * (count - 1) > MAX_JOBS:
            raise BadInput(f"This sweep has more than {MAX_JOBS:,} matchups. Shorten an axis, or leave out --matchups.")
        if self.method.keep_games and self.method.games * len(self.cells) > MAX_KEPT_GAMES:
            raise BadInput("--keep-games stores at most 10^10 games. Lower --games, or leave it out.")

    @property
    def jobs(self) -> list[Job]:
        return [job for cell in self.cells for job in cell.trial.jobs]

    def by_cell(self, standings: Sequence[Standing]) -> list[list[Standing]]:
        remaining = iter(standings)
        return [[next(remaining) for _ in cell.trial.jobs] for cell in self.cells]

    def results(self, standings: Sequence[Standing]) -> list[TrialResult]:
        return [cell.trial.result(own) for cell, own in zip(self.cells, self.by_cell(standings), strict=True)]

    def stored_options(self) -> dict[str, Any]:
        sweeping = {"vary": self.axes, "compare": self.has_axes and self.method.compares}
        # A result whose network changes says so in its set-up, unless that is the command's default.
        is_unusual = self.usual_network != BY_TABLE and self.changes_network
        network = {"network": self.setup.network or (BY_TABLE if is_unusual else None)}
        return super().stored_options() | sweeping | network | self.method.stored_options()

    def local_facts(self) -> Json:
        own = {"keep_games": self.method.keep_games, "has_usual_games": self._has_usual_games}
        return own | super().local_facts()

    def check_can_go_unsaved(self) -> None:
        if self.method.keep_games:
            raise BadInput("--keep-games needs a folder to write to. Leave out --no-save, or in Python give out=.")

    def begin(self, folder: RunFolder) -> None:
        self._ledger = self._saved_ledger(folder)
        self._ledger.save()
        self.remember_origin(folder)

    def plan_again(self) -> None:
        games = None if self._has_usual_games else self.method.games_given
        self.method = replace(self.method, games_given=games, usual_games=self.usual_games(self.setup.game))
        self._make_cells()
        self._scale_usual_games()

    def take_up(self, folder: RunFolder, checkpoint: Json) -> None:
        self._ledger = ledger = self._saved_ledger(folder)
        ledger.restore(checkpoint)

    def _saved_ledger(self, folder: RunFolder) -> SavedLedger:
        sources, place = {}, 0
        for number, cell in enumerate(self.cells, 1):
            lineup = cell.trial.jobs[0].lineup
            labels, cell_number = [entrant.label for entrant in lineup.entrants], number if self.axes else None
            counters = list(lineup.game.counters) if lineup.counts_events else []
            sources[place] = Source(labels, lineup.conditions.players, lineup.games_per_deal, cell_number, counters)
            place += len(cell.trial.jobs)
        rows = GameRows(folder.path, sources) if self.method.keep_games else None
        return SavedLedger(folder, self.checkpoint_header(), self.jobs, rows)

    def prepare(self, executor: Executor) -> None:
        executor.prepare(self.jobs)

    def play(self, executor: Executor, folder: RunFolder | None) -> GameDocument:
        for note in dict.fromkeys(note for cell in self.cells for note in cell.trial.notes):
            executor.progress.notify(note)
        for note in network_change([(cell.at, cell.trial.networks) for cell in self.cells]):
            executor.progress.notify(note)
        if self.setup.no_jit:
            executor.progress.notify(
                "Plain Python is hundreds of times slower than compiled code, so keep --games small."
            )
        ledger = self._ledger or Ledger(len(self.jobs))
        self.setup.check.play(executor, self.jobs, ledger)
        ledger.save()
        document = self.document(ledger.standings)
        document.timing = Timing.of(sum(each.tally["games"][()] for each in ledger.standings), ledger.seconds)
        return document

    def games_in(self, place: int, stored: Json) -> int:
        """The games of a cell's first job: those that a result says were played, or else all that it may yet play."""
        job, played = self.cells[place].trial.jobs[0], stored["cells"][place] if "cells" in stored else stored
        return played.get("games", job.deals * job.lineup.games_per_deal)

    @classmethod
    def replay(
        cls, stored: Json, folder: RunFolder, objects: Sequence[Strategy], number: object, cell: object, no_jit: bool
    ) -> Document:
        plan = cls.restore(stored, folder, objects, no_jit)
        if cell is not None and not plan.axes:
            raise BadInput(f"--cell has no effect here: this is a {plan.command}, not a sweep.")
        place = read_number("cell", cell, len(plan.cells)) - 1
        chosen = plan.cells[place]
        document = replay_game(chosen.trial.jobs[0].lineup, read_number("game", number, plan.games_in(place, stored)))
        return replace(document, cell=place + 1, at=chosen.at) if plan.axes else document
