"""Numba's pages of complaint, cut down to the cause and the user's line."""

import difflib
import dis
import linecache
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from simulator.compiler.compiling import OUR_COMPLAINT

_PLACES = re.compile(r'File "(.+?)", line (\d+)|\bat (.+?) \((\d+)\)|Raised from (.+?) \((\d+)\)')


def source_line(file: str, line: int) -> str:
    """A line of the user's code, with where it is."""
    return f"  {file}, line {line}: {linecache.getline(file, line).strip()}".rstrip(": ")


def explain_refusal(error: Exception, functions: Sequence[Any], view: type) -> str:
    """Why Numba would not compile the first of `functions`, which calls the others."""
    report = re.sub(r"\x1b\[[0-9;]*m", "", str(error)) or type(error).__name__
    cause = _cause(report)
    return f"Numba cannot compile it: {cause}.\n{source_line(*_place(report, functions))}\n{_advice(cause, view)}"


def _advice(cause: str, view: type) -> str:
    if missing := re.match(rf"Unknown attribute '(\w+)' of type {view.__name__}", cause):
        members = [name for name in (*dir(view), *view.__annotations__) if not name.startswith("_")]
        nearest = difflib.get_close_matches(missing[1], members, n=1)
        return f"Did you mean view.{nearest[0]}?" if nearest else "A view shows only what its player could know."
    if "contains(int" in cause or re.search(r"getiter with parameters \(int|len\(int", cause):
        return "A set is an integer here: use has(set, x), each(set) and how_many(set)."
    if OUR_COMPLAINT in cause:
        return "A move is made of whole numbers. `cardsim new` writes an example."
    return "Compiled code works on numbers, tuples and NumPy arrays. To run it as plain Python, add --no-jit."


def _place(report: str, functions: Sequence[Any]) -> tuple[str, int]:
    """The first line of the user's that the report names, or else that of the step it blames, or else the last."""
    files = {Path(each.__code__.co_filename).resolve(): each.__code__.co_filename for each in functions}
    for groups in _PLACES.findall(report):
        name, line = filter(None, groups)
        if file := files.get(Path(name).resolve()):
            return file, int(line)
    code, cause = functions[0].__code__, _cause(report)
    steps = [step for step in dis.get_instructions(code) if step.positions and step.positions.lineno]
    blamed = (step for step in steps if step.opname in cause or f"lowering {step.argval} = " in cause)
    return code.co_filename, next(blamed, steps[-1]).positions.lineno  # type: ignore[union-attr, return-value]


def _cause(report: str) -> str:
    lines = [line.strip() for line in report.splitlines()]
    lines = [line for line in lines if line and not line.startswith(("Failed in ", "During: ", "File "))] or [report]
    cause = next((line for line in lines if OUR_COMPLAINT in line), lines[0]).removeprefix("TypingError: ")
    if cause.endswith("for signature:"):
        cause = f"no function fits the call {lines[1].removeprefix('>>> ')}"
    cause = re.sub(r"simulator\.(?:\w+\.)+", "", cause)
    return re.sub(r"\. ?Raised from .*", "", cause).rstrip(".:")[:300]
