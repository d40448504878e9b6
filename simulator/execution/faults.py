"""Explaining the fault of a strategy or a rule file, by playing that game again with it in plain Python."""

import io
import re
import sys
import traceback
from collections.abc import Collection, Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from dataclasses import replace
from types import CodeType, FrameType

from simulator.errors import StrategyFailed, quoted
from simulator.execution.checking.fallback import play_with_fallback
from simulator.execution.jobs import Lineup, baseline_lineup
from simulator.execution.simulation import Fault, Simulation
from simulator.execution.threads import interruptibly
from simulator.games.bundled import networks_at
from simulator.games.specs import file_of
from simulator.games.table_config import changed_rules
from simulator.inputs.text import format_value, shell_line
from simulator.kernel.hooks import HookFailed
from simulator.kernel.match import A_HOOK, NOBODY
from simulator.strategies.capture import own_functions_of
from simulator.strategies.plain_python import PlainDecision, WrongAnswer
from simulator.strategies.strategy import OBSERVE, Strategy
from simulator.strategies.syntax import source_line

_DEALS_TO_SEARCH, _PLAIN_DIVISOR = 10_000, 100  # for one in which a rule fails; fewer if that is plain Python
_TO_SEE = "To see the game: "
_ONLY_WHEN_COMPILED = "failed when compiled, but not as plain Python. Look for a whole number beyond 64 bits."
_PLAIN_NUMBER_HINT = (
    "\nA set that comes of 0 or of arithmetic is a plain number. Write each(x), has(x, y) or how_many(x)."
)


def explain_fault(lineup: Lineup, fault: Fault) -> StrategyFailed:
    """Return the error that says which strategy did what, on which line, what was legal, and how to replay it."""
    seated = lineup.seated(fault.order)
    replay = _how_to_replay(seated, fault.deal)
    if fault.seat == NOBODY:
        return StrategyFailed(
            f"The engine of {lineup.game.name} raised an exception in deal {fault.deal}. "
            f"The fault is in that game's code, and in no strategy.\n{replay}"
        )
    plain = seated.with_users_in_python
    if fault.seat == A_HOOK:
        return HookFailed(f"{interruptibly(lambda: _what_a_hook_did(plain, fault.deal))}\n{replay}")
    in_python = replace(plain, in_python=plain.in_python | {fault.seat})
    happened = interruptibly(lambda: _what_happened(in_python, fault))
    culprit = f"The strategy {seated.entrants[fault.seat].label}, in seat {fault.seat + 1} of deal {fault.deal}"
    lines = f"{culprit}, {happened}", lineup.game.fault_hint(lineup.config), replay
    return StrategyFailed("\n".join(filter(None, lines)))


def explain_in_place(simulation: Simulation, fault: Fault) -> StrategyFailed:
    """Return the error for a game that the seed alone cannot repeat. `simulation` must not have played since."""
    lineup = simulation.lineup.seated(fault.order)
    if fault.seat not in lineup.in_python:
        return explain_fault(simulation.lineup, fault)
    culprit = f"The strategy {lineup.entrants[fault.seat].label}, in seat {fault.seat + 1}"
    lines = f"{culprit}, {what_it_did(_at_fault(simulation))}", lineup.game.fault_hint(lineup.config)
    return StrategyFailed("\n".join(filter(None, lines)))


@contextmanager
def naming_a_replay(lineup: Lineup) -> Iterator[None]:
    """If a rule fails in an imagined or a training game, look for a deal among baselines in which one fails too."""
    try:
        yield
    except HookFailed as failure:
        message = str(failure).partition(f"\n{_TO_SEE}")[0]  # a model in training is no player that a command can name
        baselines = baseline_lineup(lineup.game, lineup.config, lineup.seed)
        deals = _DEALS_TO_SEARCH // (_PLAIN_DIVISOR if baselines.runs_python else 1)
        try:
            interruptibly(lambda: list(play_with_fallback(Simulation(baselines), 1, deals)))
        except Fault as fault:
            message += f"\nThat game cannot be replayed, but a rule also fails in deal {fault.deal} among baselines."
            message += f"\n{_how_to_replay(baselines, fault.deal)}"
        raise HookFailed(message) from None


def _what_happened(seated: Lineup, fault: Fault) -> str:
    simulation = Simulation(seated)
    strategies = {each.strategy for each in simulation.agents.plain_decisions}
    functions = {code for strategy in strategies for code in _answering_code(strategy)}
    if (line := _line_before_fault(simulation, fault.deal, functions)) is None:
        return _ONLY_WHEN_COMPILED
    return what_it_did(_at_fault(simulation), line)


def _what_a_hook_did(seated: Lineup, deal: int) -> str:
    """Describe how a rule file fails in a deal, which is played in plain Python."""
    custom = seated.config.custom
    assert custom
    functions = {each.__code__ for each in custom.functions_at()}
    if (line := _line_before_fault(Simulation(seated), deal, functions)) is None:
        return f"In deal {deal}, {custom.name} {_ONLY_WHEN_COMPILED}"
    failure = str(HookFailed())
    return failure if line in failure else failure + line


def _line_before_fault(simulation: Simulation, deal: int, functions: Collection[CodeType]) -> str | None:
    """Play a deal, and return the line at which one of these functions last ended, or None if nothing fails."""
    last_return = ""

    def note_return(frame: FrameType, event: str, value: object) -> None:
        nonlocal last_return
        if event == "return" and frame.f_code in functions:
            last_return = f"\n{source_line(frame.f_code.co_filename, frame.f_lineno)}"

    profiler = sys.getprofile()
    sys.setprofile(note_return)
    try:
        with redirect_stdout(io.StringIO()), suppress(Fault):
            simulation.play(deal, 1)
            return None
    finally:
        sys.setprofile(profiler)
    return last_return


def _at_fault(simulation: Simulation) -> PlainDecision:
    """Return the decision that was asked last, or a failed observer, whose fault surfaces at the game's end."""
    plain = simulation.agents.plain_decisions
    return next((each for each in plain if each.error and each.observes), max(plain, key=lambda each: each.asked_at))


def what_it_did(asked: PlainDecision, line: str = "") -> str:
    """Describe the fault in a decision's last answer, and what was legal. `line` is where it returned."""
    legal = "" if asked.observes else f"\nLegal was: {asked.decision.legal(asked.view)}."
    if asked.error is None:
        return f"made an illegal move: {asked.decision.show(asked.move)}.{line}{legal}"
    if isinstance(asked.error, HookFailed):
        return f"imagined a game in which a rule failed. {asked.error}"
    if isinstance(asked.error, WrongAnswer):
        wanted = f"{asked.decision.wanted}, in whole numbers"
        return f"returned {quoted(asked.answer)}, but must return {wanted}.{line}{legal}"
    hint = _PLAIN_NUMBER_HINT if re.search(r"'int' (object )?(is not iterable|has no len)", str(asked.error)) else ""
    return f"raised {type(asked.error).__name__}: {asked.error}\n{users_line(asked, asked.error)}{hint}{legal}"


def _answering_code(strategy: Strategy) -> list[CodeType]:
    """Return the code of the functions that return the strategy's moves."""
    if not strategy.bots:
        return [function.__code__ for function in strategy.functions.values()]
    named = (getattr(method, "__name__", method) for method in strategy.bots.methods)
    names = set(named) - {OBSERVE}
    return [function.__code__ for function in own_functions_of(strategy) if function.__name__ in names]


def users_line(asked: PlainDecision, error: BaseException) -> str:
    """Return the innermost line of the traceback that belongs to the strategy or to one of its helpers."""
    files = {each.__code__.co_filename for each in own_functions_of(asked.strategy) or [asked.function]}
    frames = traceback.extract_tb(error.__traceback__)
    frame = next((frame for frame in reversed(frames) if frame.filename in files), frames[-1])
    return source_line(frame.filename, frame.lineno or 0)


def _how_to_replay(seated: Lineup, deal: int) -> str:
    """Return the line that tells how to see this game. Only a stored run can hold a player to one network."""
    game, config, entrants = seated.game, seated.config, seated.entrants
    if networks_at(game, config, entrants) != networks_at(game, replace(config, network=None), entrants):
        return (
            f"This run was held to the network {config.network}, so only its folder gives the same games. "
            "To see them: cardsim replay FOLDER --cell N --game K"
        )
    return f"{_TO_SEE}{_replay_command(seated, deal, bool(seated.in_python))}"


def _replay_command(seated: Lineup, deal: int, no_jit: bool) -> str:
    """Return the command that replays this deal in these seats, or a call if any entrant is a Python object."""
    game, rules = seated.game, changed_rules(seated.game, seated.config)
    numbers = {"decks": seated.config.decks, "seed": seated.seed, "deal": deal}
    objects = [each for each in seated.entrants if not (each.strategy in game.all_strategies or file_of(each.name))]
    if objects:
        specs = ", ".join(each.name if each in objects else repr(each.as_typed) for each in seated.entrants)
        options = numbers | ({"rules": rules} if rules else {}) | ({"no_jit": True} if no_jit else {})
        keywords = ", ".join(f"{name}={value!r}" for name, value in options.items())
        changed = dict.fromkeys(each.as_typed for each in objects if each.given)
        return f"simulator.replay({game.as_typed!r}, [{specs}], {keywords})" + "".join(
            f", with {each}" for each in changed
        )
    words = ["cardsim", "replay", game.as_typed]
    for entrant in seated.entrants:
        words += ["-s", entrant.as_typed]
    for name, value in rules.items():
        words += ["--rule", f"{name}={format_value(value)}"]
    for name, number in numbers.items():
        words += [f"--{name}", str(number)]
    return shell_line([*words, "--no-jit"] if no_jit else words)
