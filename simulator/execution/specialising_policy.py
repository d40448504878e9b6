"""Which jobs get specialised code. Linking takes a second or so, which the games that it plays must repay."""

import functools
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from simulator.execution.jobs import Job, JobProgress, Lineup
from simulator.execution.specialising import bytes_that_vary
from simulator.games.game import Game, new_state
from simulator.games.table_config import read_config
from simulator.jit.cache import cache_folder
from simulator.kernel.match import MAX_DECKS

SPECIALISE_AT = 1  # a job gets specialised code from this multiple of its game's default number of games
ONLY_IF_CACHED = sys.maxsize  # as `specialise_from`, a deal that is never reached

# One table config is often played again, and its code is cached. Among many, each must repay its own compilation,
# so the threshold is this much higher for each worker.
_FACTOR_AMONG_MANY = 2
_FACTOR_OVER_SHARING = 4  # and this much higher again if the table could share code, which is nearly as fast
_LINKING_OVER_LOADING = 20  # a job that is this many times too short to repay linking still repays loading
_SAMPLED_SIZES = 7  # the player counts, and the deck counts, at which the tables of a preset are compared


class SpecialisingPolicy:
    """Chooses the code for the jobs of one command, and counts the games that each table has been given so far."""

    def __init__(self) -> None:
        self._games_by_key: Counter[object] = Counter()

    def marked(self, jobs: Sequence[Job], progress: Sequence[JobProgress], workers: int) -> list[Job]:
        """Return the jobs with `specialise_from`, `varies` and `varies_with_size` set in their line-ups."""
        games = [_games_left(job, done) for job, done in zip(jobs, progress, strict=True)]
        keys = [_own_code_key(job.lineup) for job in jobs]
        for key, count in zip(keys, games, strict=True):
            self._games_by_key[key] += count
        factor = workers * _FACTOR_AMONG_MANY if len(set(keys)) > 1 else 1
        lineups = [replace(job.lineup, specialise_from=self._start(job, factor, workers)) for job in jobs]
        for places in self._groups_that_share(lineups, games, factor):
            varies = bytes_that_vary(lineups[places[0]].game, [lineups[place].config for place in places])
            for place in places:
                lineups[place] = replace(lineups[place], specialise_from=1, varies=varies)
        for place, lineup in enumerate(lineups):
            if lineup.specialise_from not in (None, 1) and cache_folder():
                lineups[place] = replace(lineup, varies_with_size=_varies_with_size(lineup))
        return [
            replace(job, lineup=lineup) if lineup.specialise_from else job
            for job, lineup in zip(jobs, lineups, strict=True)
        ]

    def _start(self, job: Job, factor: int, workers: int) -> int | None:
        """Return the deal from which a job gets code of its own. One that may stop early must first last so long."""
        lineup = job.lineup
        if lineup.runs_python:
            return None
        if self._has_games_for(lineup, factor):
            return 1
        start = 1 + _games_to_repay(lineup, factor) * workers // lineup.games_per_deal
        if job.stop and start < job.deals:
            return start
        repays_loading = job.deals * lineup.games_per_deal * _LINKING_OVER_LOADING >= _games_to_repay(lineup, 1)
        return ONLY_IF_CACHED if repays_loading else None

    def _has_games_for(self, lineup: Lineup, factor: int) -> bool:
        return self._games_by_key[_own_code_key(lineup)] >= _games_to_repay(lineup, factor)

    def _groups_that_share(self, lineups: Sequence[Lineup], games: Sequence[int], factor: int) -> Iterator[list[int]]:
        """Yield the places of jobs with the same strategies at different tables, which together repay linking."""
        groups = defaultdict(list)
        for place, lineup in enumerate(lineups):
            if lineup.specialise_from and not self._has_games_for(lineup, factor * _FACTOR_OVER_SHARING):
                groups[_shared_code_key(lineup)].append(place)
        for places in groups.values():
            repaid = sum(games[place] / _games_to_repay(lineups[place], factor) for place in places)
            if repaid >= 1 and len({_own_code_key(lineups[place]) for place in places}) > 1:
                yield places


def _varies_with_size(lineup: Lineup) -> bytes:
    """Return which bytes vary among all tables of the line-up's preset, or nothing if its rules are no preset's.

    Presets are few and are played again and again, so linking once for each repays itself over many short jobs.
    """
    game, config = lineup.game, lineup.config
    if config.custom:
        return b""
    for preset in (None, *game.presets):
        with suppress(Exception):  # the preset cannot be played at this size, which a plug-in may say in any way
            if read_config(game, config.players, config.decks, None, preset).rules == config.rules:
                return _varies_in_preset(game, preset)
    return b""


@functools.cache
def _varies_in_preset(game: Game, preset: str | None) -> bytes:
    """Return the bytes that vary at a sample of sizes. A table that differs in others only gets code of its own."""
    by_players = [(game.fewest_players + more, None) for more in range(_SAMPLED_SIZES)]
    by_decks = [(game.fewest_players, decks) for decks in (*range(1, _SAMPLED_SIZES), MAX_DECKS)]
    configs = []
    for players, decks in (*by_players, *by_decks):
        with suppress(Exception):  # a plug-in may fail in any way at a size that its user never gives
            new_state(game, config := read_config(game, players, decks, None, preset))
            configs.append(config)
    return bytes_that_vary(game, configs) if configs else b""


def _games_left(job: Job, progress: JobProgress) -> int:
    """Return the number of games that a job is sure to play yet."""
    return 0 if job.stop or progress.stopped else (job.deals - progress.deals) * job.lineup.games_per_deal


def _games_to_repay(lineup: Lineup, factor: int) -> int:
    """Return `factor` times the number of games from which a lone job gets specialised code."""
    games = factor * SPECIALISE_AT * lineup.game.default_games // lineup.config.decks
    games //= 4 if lineup.counts_events else 1  # counting gains most, as each event is otherwise a call
    return max(1, games)


def _own_code_key(lineup: Lineup) -> object:
    config = lineup.config
    return _shared_code_key(lineup), len(lineup.entrants), config.players, config.decks, *config.rules.values()


def _shared_code_key(lineup: Lineup) -> object:
    """Return what jobs must agree in to share code. They may differ in how often their last strategy is repeated."""
    strategies = [each.strategy for each in lineup.entrants]
    while len(strategies) > 1 and strategies[-1] == strategies[-2]:
        strategies.pop()
    return lineup.game, tuple(strategies), lineup.counts_events, lineup.config.custom
