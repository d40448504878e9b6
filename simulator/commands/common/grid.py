"""An experiment made of cells, each with a table config and its jobs. A run or a comparison has one cell."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Generic, Self, TypeVar

from simulator.commands.common.experiment import GameExperiment
from simulator.commands.common.options import GridOptions, read_number
from simulator.commands.common.search_budget import within_search_budget
from simulator.commands.common.setup import Setup, Sources
from simulator.compat.checkpoints import NO_TALLIES, lacks_checksums
from simulator.errors import BadInput
from simulator.execution.checkpoints import CheckpointedTracker
from simulator.execution.dealing import dealing_code, dealt_cards
from simulator.execution.executors import Executor
from simulator.execution.jobs import Job, JobProgress, JobTracker
from simulator.games.bundled import networks_at
from simulator.games.game import TableConfig
from simulator.games.specs import Entrant, notes_on
from simulator.reporting.axes import Skipped
from simulator.reporting.documents import GameDocument, Json, Timing
from simulator.storage.extension import Extension
from simulator.storage.folder import TALLIES, RunFolder
from simulator.storage.game_rows import MAX_KEPT_GAMES, GameRows, KeptJob

_CAP_FACTOR = 100  # without --games, a cell that may stop early is capped at this many times the default


@dataclass(frozen=True)
class Cell(ABC):
    """One table config and those who play at it.

    Attributes:
        at: Its value on each axis.
        games: The games of its main job, or the cap if that may stop early.
    """

    at: dict[str, Any]
    setup: Setup
    config: TableConfig
    entrants: tuple[Entrant, ...]
    games: int

    @cached_property
    @abstractmethod
    def jobs(self) -> list[Job]:
        """Its jobs. The first is the main one, whose games can be kept and replayed."""

    @property
    def notes(self) -> list[str]:
        """What a user might not expect of this table and these entrants."""
        return [*self.config.notes, *notes_on(self.config, self.entrants)]

    @cached_property
    def networks(self) -> dict[str, str]:
        """The bundled network of each entrant that plays by one, by label."""
        return networks_at(self.setup.game, self.config, self.entrants)


CellT = TypeVar("CellT", bound=Cell)


class GridExperiment(GameExperiment, Generic[CellT]):
    """An experiment whose jobs are checkpointed as they go. It has a cell for each combination of its axes' values."""

    why_no_extension = ""
    options: GridOptions

    def __init__(self, options: GridOptions, sources: Sources) -> None:
        super().__init__(options, sources)
        self.setup = self.read_setup(sources)
        if options.keep_deals and not self.setup.game.dealt_cards:
            raise BadInput(f"--keep-deals has no effect: {self.setup.game.name} declares no dealt cards to count.")
        self.axes: dict[str, list[Any]] = {}
        self.games_given = options.games
        # A stored set-up always names its games, so it is marked if the user did not.
        self._has_default_games = options.games is None or bool((sources.local or {}).get("has_usual_games"))
        self.default_games = self.compiled_default_games()
        self.lay_out_cells()
        self._allow_for_slow_players()

    def read_setup(self, sources: Sources) -> Setup:
        """Return the checked set-up, or raise BadInput."""
        return Setup.read(self.options.game, self.options.strategies, self.options, sources)

    @abstractmethod
    def cell_at(self, at: dict[str, Any]) -> CellT:
        """Return the cell with these values on the axes, or raise BadInput if it cannot be played."""

    @abstractmethod
    def document(self, played: Sequence[tuple[CellT, Sequence[JobProgress]]]) -> GameDocument:
        """Return what was found, given each cell with the progress of each of its jobs."""

    def compiled_default_games(self) -> int:
        """Return the games of a cell without --games, if every strategy is compiled."""
        return self.setup.game.default_games

    @property
    def uncapped_games(self) -> int:
        """The games that each cell would play if it could not stop early."""
        return self.games_given or self.default_games

    @property
    def games(self) -> int:
        """The games of each cell, or the cap if a cell may stop early."""
        return self.games_given or self.default_games * (_CAP_FACTOR if self.options.stops_early else 1)

    @property
    def jobs(self) -> list[Job]:
        """The jobs of all its cells."""
        return [job for cell in self.cells for job in cell.jobs]

    def combinations(self) -> Iterable[Sequence[Any]]:
        """Return the values on the axes of each cell to lay out."""
        return itertools.product(*self.axes.values())

    def lay_out_cells(self) -> None:
        """Set `cells`, and `skipped` for those that cannot be played."""
        self.cells: list[CellT] = []
        self.skipped: list[Skipped] = []
        self._tracker: JobTracker | None = None
        for values in self.combinations():
            at = dict(zip(self.axes, values, strict=True))
            try:
                self.cells.append(self.cell_at(at))
            except BadInput as error:
                if not self.axes:
                    raise
                self.skipped.append(Skipped(at=at, reason=str(error)))
        self.check_cells()

    def check_cells(self) -> None:
        """Raise BadInput if there is no cell to play, or too much."""
        if not self.cells:
            raise BadInput(f"No cell of this {self.command} can be played. {self.skipped[0].reason}")
        if self.options.keep_games and self.games * len(self.cells) > MAX_KEPT_GAMES:
            raise BadInput("--keep-games stores at most 10^10 games. Lower --games, or leave it out.")

    def _allow_for_slow_players(self) -> None:
        usual, cells = self.compiled_default_games(), {cell.config.custom: cell for cell in self.cells[::-1]}.values()
        games = min(self.setup.default_games(usual, cell.config, [*cell.entrants, *self.others]) for cell in cells)
        for cell in [] if self.games_given else self.cells:
            games = within_search_budget(games, cell.config, cell.entrants, len(self.cells))
        if games != self.default_games:
            self.default_games = games
            self.lay_out_cells()

    def plan(self) -> None:
        self.games_given = None if self._has_default_games else self.games_given
        self.lay_out_cells()
        self._allow_for_slow_players()

    def resolved_options(self) -> dict[str, Any]:
        return {"games": self.games_given if self.options.stops_early else self.games}

    def local_fields(self) -> Json:
        return super().local_fields() | {"has_usual_games": self._has_default_games}

    def check_needs_no_folder(self) -> None:
        if self.options.keep_games:
            flag = "--keep-deals" if self.options.keep_deals else "--keep-games"
            raise BadInput(f"{flag} needs a folder to write to. Leave out --no-save, or in Python give out=.")

    def write_first_checkpoint(self, folder: RunFolder) -> None:
        self._tracker = self._checkpointed_tracker(folder)
        self._tracker.save()
        self.write_origin(folder)

    def load_progress(self, folder: RunFolder, checkpoint: Json) -> None:
        self._tracker = tracker = self._checkpointed_tracker(folder)
        tracker.restore(checkpoint)

    def take_over(self, earlier: Self, source: RunFolder, fields: Json, extension: Extension) -> list[str]:
        played = earlier._checkpointed_tracker(source)
        has_tallies = (source.path / TALLIES).exists() if source.is_finished else not lacks_checksums(fields)
        if not source.is_finished:
            played.read_checkpoint(fields)
        elif has_tallies:
            played.read_tallies(fields)
        else:
            for place, (cell, main) in enumerate(earlier._main_jobs()):
                played.progress[main].deals = earlier.games_in(place, fields) // cell.jobs[0].lineup.games_per_deal
        for cell, main in self._main_jobs():
            self._check_reaches(cell.jobs[0], max(played.progress[main].deals, played.progress[main].least_deals))
        if not has_tallies:
            played.forget_tallies()
        for place, job in enumerate(self.jobs):
            if played.progress[place].deals > job.deals and not self.options.stops_early:
                played.progress[place] = JobProgress()  # a side job, which one run of this size keeps shorter
        self._checkpointed_tracker(extension).take_over(played)
        self.write_origin(extension)
        return [] if has_tallies else [NO_TALLIES]

    def _check_reaches(self, job: Job, deals: int) -> None:
        """Raise BadInput if a main job would end short of the deals that it has already."""
        if job.deals < deals:
            games, where = deals * job.lineup.games_per_deal, "A cell of this run" if self.axes else "This run"
            raise BadInput(
                f"{where} has {games:,} games already, and none can be taken away. "
                f"Give a larger --games: it is the {'cap' if job.stop else 'number'} in all, not the number to add."
            )

    def _main_jobs(self) -> list[tuple[CellT, int]]:
        """Return each cell with the index of its main job among the jobs of all cells."""
        places = itertools.accumulate((len(cell.jobs) for cell in self.cells), initial=0)
        return list(zip(self.cells, places, strict=False))

    def _checkpointed_tracker(self, folder: RunFolder) -> CheckpointedTracker:
        sources = {}
        for number, (cell, place) in enumerate(self._main_jobs(), 1):
            lineup = cell.jobs[0].lineup
            labels, cell_number = [entrant.label for entrant in lineup.entrants], number if self.axes else None
            counters = list(lineup.game.counters) if lineup.counts_events else []
            dealt = partial(dealt_cards, lineup) if self.options.keep_deals else None
            sources[place] = KeptJob(labels, lineup.config.players, lineup.games_per_deal, cell_number, counters, dealt)
        rows = GameRows(folder.path, sources) if self.options.keep_games else None
        return CheckpointedTracker(folder, self.checkpoint_header(), self.jobs, rows)

    def prepare(self, executor: Executor) -> None:
        executor.prepare(self.jobs)
        if self.options.keep_deals:
            dealing_code(self.setup.game)

    def notices(self) -> list[str]:
        """Return what the user is told before play."""
        slow = "Plain Python is hundreds of times slower than compiled code, so keep --games small."
        return [
            *dict.fromkeys(note for cell in self.cells for note in cell.notes),
            *([slow] if self.setup.no_jit else []),
        ]

    def play(self, executor: Executor, folder: RunFolder | None) -> GameDocument:
        for notice in self.notices():
            executor.status.notify(notice)
        tracker = self._tracker or JobTracker(len(self.jobs))
        self.setup.check.play(executor, self.jobs, tracker)
        tracker.save()
        tracker.finish()
        remaining = iter(tracker.progress)
        document = self.document([(cell, [next(remaining) for _ in cell.jobs]) for cell in self.cells])
        document.timing = Timing.of(sum(each.tally["games"][()] for each in tracker.progress), tracker.seconds)
        return document

    def read_cell(self, given: object) -> int:
        """Return the index of the cell that --cell names, or else of the first."""
        if given is not None and not self.axes:
            raise BadInput(f"--cell has no effect here: this is a {self.command}, not a sweep.")
        return read_number("cell", given, len(self.cells)) - 1

    def games_in(self, place: int, stored: Json) -> int:
        """Return the games of a cell's main job: those that a result holds, or else all that it may yet play."""
        job, played = self.cells[place].jobs[0], stored["cells"][place] if "cells" in stored else stored
        return played.get("games", job.deals * job.lineup.games_per_deal)
