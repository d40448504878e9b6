"""Explaining a strategy's fault, by playing that game again with the strategy in plain Python."""

import io
import shlex
import sys
import traceback
from contextlib import redirect_stdout, suppress
from dataclasses import replace
from types import FrameType
from typing import Any

from simulator.errors import StrategyFailed, quoted
from simulator.execution.jobs import Lineup
from simulator.execution.pools import interruptibly
from simulator.execution.worker import Fault, Worker
from simulator.games.conditions import changed_rules
from simulator.games.specs import file_of
from simulator.inputs.text import spell
from simulator.usercode.capture import Capture
from simulator.usercode.compile_errors import source_line
from simulator.usercode.plain_python import PlainDecision, WrongAnswer


def explain_fault(lineup: Lineup, fault: Fault) -> StrategyFailed:
    """Who did what, on which line, what was legal, and how to see it."""
    seated = lineup.seated(fault.order)
    seated = replace(seated, in_python=seated.in_python | {fault.seat})
    culprit = seated.entrants[fault.seat]
    happened = interruptibly(lambda: _what_happened(seated, fault))
    return StrategyFailed(
        f"The strategy {culprit.label}, in seat {fault.seat + 1} of deal {fault.deal}, {happened}\n"
        f"To see the game: {_replay_command(seated, fault.deal, bool(lineup.in_python))}"
    )


def _what_happened(seated: Lineup, fault: Fault) -> str:
    worker = Worker(seated)
    functions = {each.function.__code__ for each in worker.agents.plain_decisions}
    last_return: list[Any] = []

    def note_return(frame: FrameType, event: str, value: object) -> None:
        if event == "return" and frame.f_code in functions:
            last_return[:] = frame.f_code.co_filename, frame.f_lineno

    profiler = sys.getprofile()
    sys.setprofile(note_return)
    try:
        with redirect_stdout(io.StringIO()), suppress(Fault):
            worker.play(fault.deal, 1)
            return "failed when compiled, but not as plain Python. Look for a whole number beyond 64 bits."
    finally:
        sys.setprofile(profiler)
    asked = max(worker.agents.plain_decisions, key=lambda each: each.asked_at)
    legal = f"Legal was: {asked.decision.legal(asked.view)}."
    if asked.error is None:
        return f"made an illegal move: {asked.decision.show(asked.answer)}.\n{source_line(*last_return)}\n{legal}"
    if isinstance(asked.error, WrongAnswer):
        wanted = f"{asked.decision.wanted}, in whole numbers"
        return f"returned {quoted(asked.answer)}, but must return {wanted}.\n{source_line(*last_return)}\n{legal}"
    return f"raised {type(asked.error).__name__}: {asked.error}\n{_users_line(asked)}\n{legal}"


def _users_line(asked: PlainDecision) -> str:
    """The innermost line of the traceback that belongs to the strategy or to one of its own helpers."""
    files = {each.__code__.co_filename for each in (asked.function, *Capture(asked.function).own_functions)}
    frames = traceback.extract_tb(asked.error.__traceback__ if asked.error else None)
    frame = next((frame for frame in reversed(frames) if frame.filename in files), frames[-1])
    return source_line(frame.filename, frame.lineno or 0)


def _replay_command(seated: Lineup, deal: int, no_jit: bool) -> str:
    """What shows one deal with these entrants in these seats: a command, or a call if any is a Python object."""
    game, rules = seated.game, changed_rules(seated.game, seated.conditions)
    numbers = {"decks": seated.conditions.decks, "seed": seated.seed, "deal": deal}
    objects = [each for each in seated.entrants if not each.is_built_in and not file_of(each.name)]
    if objects:
        specs = ", ".join(each.name if each in objects else repr(each.as_typed) for each in seated.entrants)
        options = numbers | ({"rules": rules} if rules else {}) | ({"no_jit": True} if no_jit else {})
        keywords = ", ".join(f"{name}={value!r}" for name, value in options.items())
        changed = dict.fromkeys(each.as_typed for each in objects if each.given)
        return f"simulator.replay({game.name!r}, [{specs}], {keywords})" + "".join(f", with {each}" for each in changed)
    words = ["cardsim", "replay", game.name]
    for entrant in seated.entrants:
        words += ["-s", entrant.as_typed]
    for name, value in rules.items():
        words += ["--rule", f"{name}={spell(value)}"]
    for name, number in numbers.items():
        words += [f"--{name}", str(number)]
    return shlex.join([*words, *["--no-jit"] * no_jit])
