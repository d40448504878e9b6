"""The outcomes of differential checks, kept until the code, its data, its parameters or the table change."""

import contextlib
import functools
import json
import sys
from collections.abc import Callable, Sequence
from typing import Any

import numba
import numpy as np

from simulator.execution.jobs import Lineup
from simulator.jit.cache import cache_folder, digest_of, package_digest
from simulator.strategies.capture import captures_of
from simulator.strategies.strategy import Strategy

outcomes_in_memory: dict[str, str] = {}  # as JSON, by key; they serve also where no cache can be written


def cached_outcome(lineups: Sequence[Lineup], method: object, check: Callable[[], Any]) -> Any:
    """Return the result of `check` for these line-ups, through JSON. `method` tells different checks apart."""
    code_of = functools.cache(_code_of)
    tables = [
        (
            (lineup.game.digest, lineup.config.players, lineup.config.decks, lineup.seating),
            sorted(lineup.config.rules.items()),
            [(each.source_digest, each.spec, each.release) for each in lineup.entrants],
            [code_of(each.strategy) for each in lineup.entrants if not each.is_built_in],
        )
        for lineup in lineups
    ]
    key = digest_of(tables, method, package_digest(), numba.__version__, np.__version__, sys.version)
    if key not in outcomes_in_memory:
        outcomes_in_memory[key] = _load(key) or _store(key, json.dumps(check()))
    return json.loads(outcomes_in_memory[key])


def _code_of(strategy: Strategy) -> str:
    """Return a digest of the code and of its place, which a notice names."""
    return digest_of(
        *(
            (each.code_digest, [(f.__code__.co_filename, f.__code__.co_firstlineno) for f in each.own_functions])
            for each in captures_of(strategy)
        )
    )


def _load(key: str) -> str | None:
    with contextlib.suppress(OSError, UnicodeError):
        if folder := cache_folder():
            checksum, _, text = (folder / _file_name(key)).read_text(encoding="utf-8").partition("\n")
            return text if checksum == digest_of(key, text) else None
    return None


def _store(key: str, text: str) -> str:
    with contextlib.suppress(OSError):
        if folder := cache_folder():
            (folder / _file_name(key)).write_text(f"{digest_of(key, text)}\n{text}", encoding="utf-8")
    return text


def _file_name(key: str) -> str:
    return f"routine_checked_{key}.code"  # named as machine code is, so that it is pruned with that
