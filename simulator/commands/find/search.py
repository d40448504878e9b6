"""Finding notable games of a stored run, by playing it again."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from simulator.commands.common.command import Scope
from simulator.commands.common.experiment import experiment_class
from simulator.commands.common.grid import GridExperiment
from simulator.commands.common.stored import StoredRun, split_strategies
from simulator.commands.find.document import Found, FoundGame
from simulator.commands.find.options import HOW_MANY, FindOptions
from simulator.errors import BadInput, unknown
from simulator.execution.checking.differential import DifferentialCheck
from simulator.execution.executors import Executor
from simulator.execution.jobs import Job, JobTracker, Lineup
from simulator.games.registry import game_names
from simulator.inputs.text import as_list, normalised, shell_line
from simulator.kernel.bits import each
from simulator.reporting.documents import Json, Timing, Units, common_fields
from simulator.statistics.estimates import IndependentEstimates
from simulator.statistics.intervals import ALPHA
from simulator.statistics.tally import LENGTH, LOSERS, WINNERS, Rows, Tally
from simulator.storage.disk import damaged
from simulator.storage.folder import RunFolder

_QUESTIONS = ("longest", "shortest", "unfinished", "lost_by")


def find_games(options: FindOptions) -> Found:
    """Play a stored run again, and return the games that the options ask for."""
    query, (objects, specs) = Query.read(options), split_strategies(as_list(options.strategies))
    if specs:
        raise BadInput("A stored run's strategies are fixed. Give only those that were Python objects.")
    with Executor(**options.values(Scope.EXECUTION)) as executor:
        run = StoredRun.open(options.folder, objects, strict=options.strict)
        grid, stored, run_folder = _grid_of(run), run.fields, run.folder
        games = _games_by_cell(grid, stored, run_folder, options.cell)
        lineups = [replace(grid.cells[cell].jobs[0].lineup, counts_events=False) for cell in games]
        query.check_against(lineups)
        check = grid.setup.check
        search = check.until_agreed(lambda: _search(query, lineups, games.values(), check, executor))
    game, cells = grid.setup.game, list(games)
    for cell, job_progress in zip(cells, search.progress, strict=True):
        _check_same_games(job_progress.tally, stored["cells"][cell] if "cells" in stored else stored, run_folder)
    played = sum(job_progress.tally["games"][()] for job_progress in search.progress)
    return Found(
        **common_fields("find", game.name, game.engine, grid.setup.seed),
        units=Units(length=game.length_unit, score=game.score_unit),
        folder=str(run_folder.path),
        question=query.name,
        label=query.label,
        games=sum(games.values()),
        found=[_described(hit, lineups[hit.job], grid, cells[hit.job], run_folder) for hit in search.hits],
        timing=Timing.of(played, search.seconds, check.labels, check.checked_deals),
    )


@dataclass(frozen=True)
class Query:
    """What is searched for: the option's name, how many games are wanted, and the label of a loser."""

    name: str
    wanted: int
    label: str | None

    @classmethod
    def read(cls, options: FindOptions) -> Self:
        """Return the one query that the options ask, or raise BadInput."""
        asked = [name for name in _QUESTIONS if name in options.given]
        if len(asked) != 1:
            raise BadInput("Give one of --longest N, --shortest N, --unfinished N and --lost-by LABEL.")
        (name,) = asked
        if name == "lost_by":
            return cls(name, options.limit or HOW_MANY.default, str(options.lost_by).strip())
        if options.limit:
            raise BadInput(f"--limit goes with --lost-by. --{name} takes the number of games itself.")
        return cls(name, getattr(options, name), None)

    @property
    def needs_every_game(self) -> bool:
        """Whether the search cannot stop when it has enough games."""
        return self.name in ("longest", "shortest")

    def check_against(self, lineups: Sequence[Lineup]) -> None:
        """Raise BadInput if its label is in none of these line-ups."""
        labels = list(dict.fromkeys(entrant.label for lineup in lineups for entrant in lineup.entrants))
        if self.label is not None and self.label not in labels:
            raise unknown("strategy", self.label, labels)

    def candidates(self, lineup: Lineup, rows: Rows) -> tuple[np.ndarray, np.ndarray]:
        """Return the rows that may answer it, and their ranks. The lowest rank is best, and then the earliest game."""
        lengths = rows.outcomes[:, LENGTH]
        if self.label is None:
            fits = (lengths == 0) if self.name == "unfinished" else (lengths > 0)
        else:
            is_named = np.array([entrant.label == self.label for entrant in lineup.entrants])
            lost = rows.outcomes[:, LOSERS, None] >> np.arange(lineup.config.players) & 1
            fits = (lost & is_named[rows.seated]).any(axis=1)
        return np.flatnonzero(fits), lengths[fits] * {"longest": -1, "shortest": 1}.get(self.name, 0)


@dataclass(frozen=True, order=True)
class Hit:
    """A game that answers the query. Hits sort best first."""

    rank: int
    job: int
    number: int
    outcome: list[int]
    seated: list[int]


class Search(JobTracker):
    """The progress of a search, which keeps the best games so far and drops all other rows."""

    def __init__(self, query: Query, lineups: Sequence[Lineup]) -> None:
        super().__init__(len(lineups))
        self._query, self._lineups = query, lineups
        self.hits: list[Hit] = []

    @property
    def has_enough(self) -> bool:
        """Whether as many games as were wanted have been found."""
        return len(self.hits) == self._query.wanted

    def add_rows(self, job: int, first_game: int, rows: Rows) -> None:
        places, ranks = self._query.candidates(self._lineups[job], rows)
        if self.has_enough:
            places, ranks = (each[ranks < self.hits[-1].rank] for each in (places, ranks))
        for chosen in np.argsort(ranks, kind="stable")[: self._query.wanted]:
            row = int(places[chosen])
            outcome, seated = rows.outcomes[row].tolist(), rows.seated[row].tolist()
            self.hits.append(Hit(int(ranks[chosen]), job, first_game + row, outcome, seated))
        if len(places):
            self.hits = sorted(self.hits)[: self._query.wanted]


def _search(
    query: Query, lineups: Sequence[Lineup], games: Iterable[int], check: DifferentialCheck, executor: Executor
) -> Search:
    """Return the search after so many games of each line-up."""
    search = Search(query, lineups)
    stop = None if query.needs_every_game else lambda *_: "decided" if search.has_enough else None
    jobs = [
        Job(lineup, count // lineup.games_per_deal, stop=stop, keep_rows=True)
        for lineup, count in zip(lineups, games, strict=True)
    ]
    check.play(executor, jobs, search)
    return search


def _check_same_games(played: Tally, stored: Json, folder: RunFolder) -> None:
    """Raise BadInput if the games just played have lengths that the stored result does not have."""
    if (lengths := stored.get("length_counts")) is None or not played["games"][()]:
        return
    counts = IndependentEstimates(played, ALPHA).length_counts
    if any(count > lengths.get(str(length), 0) for length, count in counts.items()):
        raise BadInput(
            f"The games of {folder.path} do not come out as they were stored, so the game's code has changed, "
            "or a strategy does not always play alike. Put the code back as it was, or start a new run."
        )


def _grid_of(run: StoredRun) -> GridExperiment[Any]:
    if not issubclass(stored_class := experiment_class(run.command), GridExperiment):
        remedy = " Give the folder of one of its experiments." if run.command == "batch" else ""
        raise BadInput(f"{run.folder.path} was made by `{run.command}`, and has no run of games to search.{remedy}")
    return stored_class.restore(run)


def _games_by_cell(grid: GridExperiment[Any], stored: Json, folder: RunFolder, only: object) -> dict[int, int]:
    """Return the games that each cell has played, by the cell's index."""
    places = range(len(grid.cells)) if only is None else [grid.read_cell(only)]
    games = [grid.games_in(place, stored) for place in range(len(grid.cells))]
    if "progress" in stored:
        games = _games_so_far(grid, stored["progress"], folder)
    if not any(games[place] for place in places):
        raise BadInput(f"{folder.path} has played none of these games yet. Finish it with `cardsim resume`.")
    return {place: games[place] for place in places if games[place]}


def _games_so_far(grid: GridExperiment[Any], progress: Json, folder: RunFolder) -> list[int]:
    try:
        finished, under_way = int(progress["finished_jobs"]), [int(each["deals"]) for each in progress["under_way"]]
    except (LookupError, TypeError, ValueError) as error:
        raise damaged(folder.path, error) from None
    if finished and grid.options.stops_early:
        raise BadInput(f"{folder.path} is not finished, and its cells stop early. Finish it with `cardsim resume`.")
    deals = iter([*(job.deals for job in grid.jobs[:finished]), *under_way])
    by_cell = [[next(deals, 0) * job.lineup.games_per_deal for job in cell.jobs] for cell in grid.cells]
    return [own[0] for own in by_cell]


def _described(hit: Hit, lineup: Lineup, grid: GridExperiment[Any], cell: int, folder: RunFolder) -> FoundGame:
    path = str(folder.path)
    if path.startswith("-") or normalised(path) in game_names():  # replay would not take it for a folder
        path = f"./{path}"
    in_cell = ["--cell", str(cell + 1)] if grid.axes else []
    game = FoundGame(
        number=hit.number,
        deal=(hit.number - 1) // lineup.games_per_deal + 1,
        length=hit.outcome[LENGTH] or None,
        winners=[seat + 1 for seat in each(hit.outcome[WINNERS])],
        losers=[seat + 1 for seat in each(hit.outcome[LOSERS])],
        strategies=[lineup.entrants[entrant].label for entrant in hit.seated],
        replay=shell_line(["cardsim", "replay", path, *in_cell, "--game", str(hit.number)]),
    )
    return replace(game, cell=cell + 1, at=grid.cells[cell].at) if grid.axes else game
