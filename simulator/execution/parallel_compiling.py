"""Compiling on two cores: while this process compiles a game's engine, a child puts the other routines in the cache.

Threads would not do, since Numba compiles in Python and under one lock. The cache is all that the two share, so
whatever the child fails to make is simply compiled here afterwards.
"""

import gc
import json
import os
import subprocess
import sys
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from simulator.execution.driver import BALANCED, play_deals
from simulator.execution.jobs import Lineup
from simulator.execution.runner import warm_up_tallies
from simulator.execution.threads import interruptibly
from simulator.games.agents import Agents
from simulator.games.game import new_state
from simulator.games.registry import find_game, is_built_in_game
from simulator.games.specs import read_spec
from simulator.games.table_config import read_config
from simulator.jit.cache import PACKAGE, cache_folder, on_compile


def compile_in_parallel(lineups: Sequence[Lineup]) -> None:
    """Load the first line-up's engine. If it must be compiled, have a child compile what else the line-ups need."""
    children: list[subprocess.Popen[bytes]] = []
    notify = on_compile.get()

    def start_child() -> None:
        notify()
        if not children and cache_folder():
            with suppress(OSError):  # the system allows no process
                children.append(_start(lineups))
                cleanup.callback(children[0].wait)
                cleanup.callback(children[0].kill)

    with ExitStack() as cleanup:
        cleanup.callback(on_compile.reset, on_compile.set(start_child))
        interruptibly(lambda: lineups[0].game.engine_code)
        for child in children:
            interruptibly(child.wait)


def _start(lineups: Sequence[Lineup]) -> subprocess.Popen[bytes]:
    """Start the child. It is told only names of the package's own, so that no user's file is run twice."""
    game = lineups[0].game
    entrants = (each for lineup in lineups if lineup.game is game for each in lineup.entrants)
    names = {each.strategy.name for each in entrants if each.is_built_in and is_built_in_game(game.name)}
    request = {
        "game_name": game.name,
        "strategies": sorted(names),
        "is_balanced": any(lineup.seating == BALANCED for lineup in lineups),
        "counts_events": any(lineup.counts_events for lineup in lineups),
    }
    path = os.pathsep.join(filter(None, [str(PACKAGE.parent), os.environ.get("PYTHONPATH")]))
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, json.dumps(request)],  # with -P a user's random.py shadows nothing
        env=os.environ | {"PYTHONPATH": path, "OPENBLAS_NUM_THREADS": "1"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )


def _compile_all_but_the_engine(game_name: str, strategies: list[str], is_balanced: bool, counts_events: bool) -> None:
    play_deals()
    warm_up_tallies(is_balanced, counts_events)
    if strategies:
        game = find_game(game_name)
        config = read_config(game, None, None, None, None)
        Agents(game, config, new_state(game, config), [read_spec(game, name, Path()) for name in strategies], ())


if __name__ == "__main__":
    gc.disable()  # it ends within seconds
    _compile_all_but_the_engine(**json.loads(sys.argv[1]))
    os._exit(0)  # the parent is waiting, and a tidy exit would take a tenth of a second or more
