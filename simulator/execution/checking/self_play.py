"""The first differential check of a user's strategy: whether it compiles, and agrees with Python against itself."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from simulator.errors import BadInput, located
from simulator.execution.checking.cache import cached_outcome
from simulator.execution.checking.sampling import Sample
from simulator.execution.driver import AS_GIVEN
from simulator.execution.faults import users_line
from simulator.execution.jobs import Lineup
from simulator.execution.threads import interruptibly
from simulator.games.agents import decisions_of
from simulator.games.game import Game, TableConfig
from simulator.games.specs import Entrant
from simulator.strategies.inspection import refuse_length_of_hand
from simulator.strategies.plain_python import WrongAnswer
from simulator.strategies.translation.diagnostics import CompileError
from simulator.strategies.translation.driver import compile_decision

_SEED = 0  # not the run's, so that one check serves every run
_OBJECTS = "It is made of a class or an object.\nA function that keeps what it knows in view.memory can be compiled."


class FallbackForbidden(BadInput):
    """A strategy would have to run as plain Python, and --strict was given."""


def fallback_notice(name: str, reason: str, strict: bool) -> str:
    """Return the notice that this strategy runs as plain Python, or if `strict` raise FallbackForbidden."""
    if strict:
        raise FallbackForbidden(f"{name} would run as plain Python, which --strict forbids. {reason}")
    return f"{name} runs as plain Python, about 100 times slower. {reason}"


def plain_python_entrants(
    game: Game,
    config: TableConfig,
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
            reason = reasons[entrant.strategy] = interruptibly(partial(_reason, game, config, entrant))
        if reason:
            notify(fallback_notice(entrant.name, reason, strict))
    return [entrant for entrant in entrants if reasons.get(entrant.strategy)]


def _reason(game: Game, config: TableConfig, entrant: Entrant) -> str:
    """Return why the entrant is not compiled at this table, or "" if it is."""
    lineup = Lineup(game, config, (entrant,) * config.players, AS_GIVEN, _SEED)
    return cached_outcome([lineup], "self-play", partial(_examine, lineup))


def _examine(lineup: Lineup) -> str:
    game, entrant = lineup.game, lineup.entrants[0]
    strategy = entrant.strategy
    refuse_length_of_hand(strategy)
    if strategy.bots:
        return _OBJECTS
    try:
        for decision in decisions_of(game, strategy):
            compile_decision(strategy, decision, game.digest, entrant.release)
    except CompileError as refusal:
        if refusal.is_wrong:
            raise
        if refusal.is_suspect:  # others are not tried, since they may record things
            _refuse_if_broken(lineup, refusal)
        return str(refusal)
    mismatch = Sample(lineup, range(len(lineup.entrants))).mismatch
    return mismatch.reason if mismatch else ""


def _refuse_if_broken(lineup: Lineup, refusal: CompileError) -> None:
    """A slip that Python trips over too is bad input, as it would be in a compiled language."""
    everyone = frozenset(range(len(lineup.entrants)))
    if failed := Sample(replace(lineup, in_python=everyone), everyone).failed:
        plain, error = failed
        if isinstance(error, WrongAnswer):
            raise refusal
        if isinstance(error, NameError | AttributeError):
            raise BadInput(f"It raises {type(error).__name__}: {error}.\n{users_line(plain, error)}")
