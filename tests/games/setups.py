"""Random set-ups of every game, and the means to look inside their tables."""

import copy
import ctypes
import inspect
from pathlib import Path

from hypothesis import assume
from hypothesis import strategies as st

from simulator import BadInput
from simulator.execution.driver import AS_GIVEN
from simulator.execution.jobs import Lineup
from simulator.games import find_game
from simulator.games.specs import read_spec
from simulator.games.table_config import make_config
from simulator.kernel.states import allocate_buffers
from simulator.strategies.translation.driver import compile_decision
from tests.games.shiesta.mixtures import mixtures

RULES = {
    "shiesta": mixtures,
    "abroasta": st.fixed_dictionaries(
        {
            "target": st.integers(1, 30),
            "penalty": st.integers(0, 20),
            "leftover": st.sampled_from(["deal", "aside"]),
            "reaction_floor": st.sampled_from([0, 0.5, 0.99]),
        }
    ),
}
SPECS = {
    "shiesta": [
        "random",
        "lowest",
        "highest",
        "saver",
        "tactician",
        "veteran",
        "priority:order=AKQJT98765432,swap=true",
        "search:rollouts=2",
    ],
    "abroasta": ["random", "lowest:eye=1", "highest:reaction=0.2", "hoarder", "tactician", "veteran"],
}
# These are too slow for most tests.
LEARNED = {"shiesta": ["master", "planner:rollouts=1,turns=1", "champion"], "abroasta": ["master"]}


@st.composite
def lineups(draw, name):
    game, players = find_game(name), draw(st.integers(2, 7))
    try:
        config = make_config(game, players, draw(st.sampled_from([None, 2, 3])), draw(RULES[name]))
    except BadInput:
        assume(False)
    entrants = tuple(read_spec(game, draw(st.sampled_from(SPECS[name])), Path()) for _ in range(players))
    return Lineup(game, config, entrants, AS_GIVEN, draw(st.integers(0, 10**6)))


def everything_shown(view):
    """Every public member of a view, with every small argument that it accepts."""
    shown = {}
    for name in dir(view):
        member = None if name.startswith(("_", "random")) else getattr(view, name)
        if inspect.ismethod(member):
            takes_two = len(inspect.signature(member).parameters) == 2
            for arguments in [(a, b) for a in range(7) for b in range(16)] if takes_two else [(a,) for a in range(16)]:
                try:
                    shown[name, arguments] = member(*arguments)
                except IndexError:
                    shown[name, arguments] = None
        elif name != "rules":
            shown[name] = list(member) if name == "memory" else member
    return shown


def compiled_answer(entrant, decision, view):
    """What a strategy's machine code answers. It plays on a copy, so the random stream stays as it is."""
    view = copy.deepcopy(view)
    allocate_buffers(view._state)
    match, strategy = view._state.match, entrant.strategy
    record = match.entrants[match.seats[view.seat].entrant]
    for slot, (name, option) in enumerate(strategy.parameters.items()):
        record.parameters[slot] = option.encode(entrant.values[name])
    fields = [ctypes.addressof(view._state), *list(vars(view).values())[1:]]
    kind = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p, ctypes.c_void_p, *[ctypes.c_int64] * len(fields))
    answer, exception = (ctypes.c_int64 * 2)(), ctypes.c_void_p()
    assert kind(compile_decision(strategy, decision).address)(answer, ctypes.byref(exception), *fields) == 0
    return list(answer)
