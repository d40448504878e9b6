"""Diagnostics: why code is not compiled, as a cause, the user's line and advice."""

import difflib
import dis
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from simulator.errors import BadInput
from simulator.jit.compiling import WRONG_TYPE_MARK
from simulator.jit.guards import WOULD_DIFFER
from simulator.strategies.digests import is_cardsims
from simulator.strategies.syntax import source_line

TRY_CATCHES_GUARDS = "a `try` could catch a guard of compiled code", "Test for the case with `if`"
NO_SUCH_MEMBER = "A view shows only what its player could know."
_PLACES = re.compile(r'File "(.+?)", line (\d+)|\bat (.+?) \((\d+)\)|Raised from (.+?) \((\d+)\)')


class CompileError(BadInput):
    """A strategy is not compiled.

    Attributes:
        would_differ: Numba takes the code, but it might not mean what it means in Python.
        is_suspect: The code looks wrong as Python too.
        is_wrong: The code is surely wrong as Python too.
    """

    would_differ = is_suspect = is_wrong = False


class NotAllowed(Exception):
    """Code that is not known to mean, when compiled, what it means in Python."""

    def __init__(self, cause: str, advice: str, file: str, line: int) -> None:
        advice = advice or "docs/reference/strategies.md lists what compiles"
        super().__init__(f"Compiled, it might play differently: {cause}.\n{source_line(file, line)}\n{advice}.")


def explain_refusal(error: Exception, functions: Sequence[Any], view: type) -> CompileError:
    """Return the error for the user, given the one from compiling the first of `functions`, which calls the rest."""
    if isinstance(error, NotAllowed):
        refusal = CompileError(str(error))
        refusal.would_differ = True
        return refusal
    report = re.sub(r"\x1b\[[0-9;]*m", "", str(error)) or type(error).__name__
    own = [each for each in functions if not is_cardsims(each)] or functions
    place = source_line(*_place(report, own))
    if differs := re.search(rf"{WOULD_DIFFER}(.*)\. (.*)", report):
        refusal = CompileError(f"Compiled, it would play differently: {differs[1]}.\n{place}\n{differs[2]}.")
        refusal.would_differ = True
        return refusal
    cause = _cause(report)
    missing = re.match(rf"Unknown attribute '(\w+)' of type {view.__name__}", cause)
    is_wrong = missing is not None and missing[1] not in (*dir(view), *view.__annotations__)
    advice = _advice_on_member(missing[1], view) if missing and is_wrong else _advice(cause)
    refusal = CompileError(f"Numba cannot compile it: {cause}.\n{place}\n{advice}")
    refusal.is_wrong = is_wrong and "hasattr" not in {name for each in own for name in each.__code__.co_names}
    refusal.is_suspect = re.search(rf"{WRONG_TYPE_MARK}|NameError|lowering \w+ = ", cause) is not None
    return refusal


def _advice_on_member(name: str, view: type) -> str:
    members = [each for each in (*dir(view), *view.__annotations__) if not each.startswith("_")]
    nearest = difflib.get_close_matches(name, members, n=1)
    return f"Did you mean view.{nearest[0]}?" if nearest else NO_SUCH_MEMBER


def _advice(cause: str) -> str:
    if WRONG_TYPE_MARK in cause:
        return "A move is made of whole numbers. `cardsim new` writes an example."
    if "_lru_cache_wrapper" in cause:
        return "Leave out the cache: compiled code is faster without it."
    if re.search(r"STORE_GLOBAL|setitem\((constant|readonly|\w*Tuple)|'(append|add|extend)' of type \w*Tuple", cause):
        return "Compiled code cannot change a global. Keep what changes in view.memory."
    if "Cannot unify" in cause or "Can't unify" in cause:
        return "Give each variable, and each function's result, one type."
    return "Compiled code works on numbers, tuples, lists, NumPy arrays and constants, and calls plain functions."


def _place(report: str, functions: Sequence[Any]) -> tuple[str, int]:
    """Return the user's first line that Numba's report names, or else that of the blamed instruction, or the last."""
    files = {Path(each.__code__.co_filename).resolve(): each.__code__.co_filename for each in functions}
    for groups in _PLACES.findall(report):
        name, line = filter(None, groups)
        if file := files.get(Path(name).resolve()):
            return file, int(line)
    code, cause = functions[0].__code__, _cause(report)
    instructions = [each for each in dis.get_instructions(code) if each.positions and each.positions.lineno]
    blamed = (each for each in instructions if each.opname in cause or f"lowering {each.argval} = " in cause)
    return code.co_filename, next(blamed, instructions[-1]).positions.lineno  # type: ignore[union-attr, return-value]


def _cause(report: str) -> str:
    lines = [line.strip() for line in report.splitlines()]
    lines = [
        line for line in lines if line and not line.startswith(("Failed in ", "During: ", "File ", "- Resolution "))
    ] or [report]
    cause = next((line for line in lines if WRONG_TYPE_MARK in line), lines[0]).removeprefix("TypingError: ")
    if cause.endswith("for signature:"):
        cause = f"no function fits the call {lines[1].removeprefix('>>> ')}"
    cause = re.sub(r"simulator\.(?:\w+\.)+", "", cause)
    return re.sub(r"\. ?Raised from .*", "", cause).rstrip(".:")[:300]
