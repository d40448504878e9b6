"""Deciding which of the users' strategies are compiled. Python's meaning is the truth, and the rest run as Python."""

import contextlib
import sys
from collections.abc import Callable, Sequence
from functools import partial

import numba
import numpy as np

from simulator.compiler.cache import PACKAGE_DIGEST, cache_folder, digest_of
from simulator.errors import BadInput, located
from simulator.execution.both_ways import Sample
from simulator.execution.driver import AS_GIVEN
from simulator.execution.faults import users_line
from simulator.execution.jobs import Lineup
from simulator.execution.pools import interruptibly
from simulator.execution.worker import Worker
from simulator.games.agents import decisions_of
from simulator.games.game import Conditions, Game
from simulator.games.specs import Entrant
from simulator.usercode.capture import captures_of
from simulator.usercode.compile_errors import Refusal
from simulator.usercode.inspection import refuse_length_of_hand
from simulator.usercode.plain_python import WrongAnswer
from simulator.usercode.strategy import Strategy
from simulator.usercode.strategy_code import compile_decision

GAMES_DIVISOR = 100  # without --games, a run with plain Python in it plays this much less

_SEED = 0  # not the run's, so that one check serves every run
_OBJECTS = "It is made of a class or an object.\nA function that keeps what it knows in view.memory can be compiled."

_reasons: dict[str, str] = {}


def plain_python_entrants(
    game: Game,
    conditions: Conditions,
    entrants: Sequence[Entrant],
    strict: bool = False,
    notify: Callable[[str], None] = lambda notice: None,
) -> list[Entrant]:
    """The entrants that must run as plain Python. Each strategy among them gets a notice, or if `strict` BadInput."""
    reasons: dict[object, str] = {}
    for entrant in entrants:
        if entrant.is_built_in or entrant.is_as_released or reasons.get(entrant.strategy):
            continue
        with located(entrant.name):
            reason = reasons[entrant.strategy] = interruptibly(partial(_reason, game, conditions, entrant))
        if reason and strict:
            raise BadInput(f"{entrant.name} would run as plain Python, which --strict forbids. {reason}")
        if reason:
            notify(f"{entrant.name} runs as plain Python, about 100 times slower. {reason}")
    return [entrant for entrant in entrants if reasons.get(entrant.strategy)]


class Vetting:
    """Which entrants of one experiment run as plain Python. Each strategy is checked at the first table that it meets.

    `everyone` are all its entrants: --no-jit is for users' strategies, and takes built-in ones only if there are none.
    """

    def __init__(self, game: Game, everyone: Sequence[Entrant], no_jit: bool = False, strict: bool = False) -> None:
        if no_jit and strict:
            raise BadInput("--no-jit and --strict contradict each other. Give only one of them.")
        self._game, self._no_jit, self._strict = game, no_jit, strict
        self._only_built_in = all(each.is_built_in for each in everyone)
        self._is_plain: dict[Strategy, bool] = {}
        self._notices: list[str] = []
        self.labels: list[str] = []  # of all that have been seated as plain Python

    def falls_back(self, conditions: Conditions, entrants: Sequence[Entrant]) -> bool:
        """Whether any of them runs as plain Python without --no-jit having asked for that."""
        if self._no_jit:
            return False
        if new := [each for each in entrants if each.strategy not in self._is_plain]:
            plain = plain_python_entrants(self._game, conditions, new, self._strict, self._notices.append)
            self._is_plain |= {each.strategy: False for each in new} | {each.strategy: True for each in plain}
        return any(self._is_plain[each.strategy] for each in entrants)

    def places(self, conditions: Conditions, seated: Sequence[Entrant]) -> frozenset[int]:
        """A line-up's `in_python`."""
        self.falls_back(conditions, seated)
        places = [place for place, each in enumerate(seated) if self._runs_plain(each)]
        self.labels = list(dict.fromkeys([*self.labels, *(seated[place].label for place in places)]))
        return frozenset(places)

    def _runs_plain(self, entrant: Entrant) -> bool:
        if not self._no_jit:
            return self._is_plain[entrant.strategy]
        return self._only_built_in or not entrant.is_built_in

    def announce(self, notify: Callable[[str], None]) -> None:
        """Give the notices that have not been given yet."""
        while self._notices:
            notify(self._notices.pop(0))


def _reason(game: Game, conditions: Conditions, entrant: Entrant) -> str:
    """Why it is not compiled, or "". The answer is kept for this code, with these parameters, at this table."""
    captures = captures_of(entrant.strategy)
    code = [
        (each.code_digest, [(f.__code__.co_filename, f.__code__.co_firstlineno) for f in each.own_functions])
        for each in captures
    ]
    table = game.digest, conditions.players, conditions.decks, sorted(conditions.rules.items())
    versions = PACKAGE_DIGEST, numba.__version__, np.__version__, sys.version
    key = digest_of(code, entrant.source_digest, entrant.release, entrant.values, table, versions)
    if key not in _reasons:
        stored = _load(key)
        _reasons[key] = _examine(game, conditions, entrant) if stored is None else stored
        if stored is None:
            _store(key, _reasons[key])
    return _reasons[key]


def _examine(game: Game, conditions: Conditions, entrant: Entrant) -> str:
    strategy = entrant.strategy
    refuse_length_of_hand(strategy)
    if strategy.bots:
        return _OBJECTS
    players = conditions.players
    lineup = Lineup(game, conditions, (entrant,) * players, AS_GIVEN, _SEED, in_python=frozenset(range(players)))
    try:
        routines = {
            each.name: compile_decision(strategy, each, game.digest, entrant.release)
            for each in decisions_of(game, strategy)
        }
    except Refusal as refusal:
        if refusal.is_wrong:
            raise
        if refusal.is_suspect:  # others are not tried, since they may record things
            _refuse_if_broken(lineup, refusal)
        return str(refusal)
    return Sample(Worker(lineup), routines).difference or ""


def _refuse_if_broken(lineup: Lineup, refusal: Refusal) -> None:
    """A slip that Python trips over too is bad input, as it would be in a compiled language."""
    if failed := Sample(Worker(lineup), {}).failed:
        plain, error = failed
        if isinstance(error, WrongAnswer):
            raise refusal
        if isinstance(error, NameError | AttributeError):
            raise BadInput(f"It raises {type(error).__name__}: {error}.\n{users_line(plain, error)}")


def _load(key: str) -> str | None:
    with contextlib.suppress(OSError, UnicodeError):
        if folder := cache_folder():
            checksum, _, reason = (folder / _file_name(key)).read_text(encoding="utf-8").partition("\n")
            return reason if checksum == digest_of(key, reason) else None
    return None


def _store(key: str, reason: str) -> None:
    with contextlib.suppress(OSError, UnicodeError):
        if folder := cache_folder():
            (folder / _file_name(key)).write_text(f"{digest_of(key, reason)}\n{reason}", encoding="utf-8")


def _file_name(key: str) -> str:
    return f"routine_checked_{key}.code"  # named as machine code is, so that it is pruned with that
