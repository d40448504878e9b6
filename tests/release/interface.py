"""The names, signatures, keywords and JSON fields that a release offers."""

import ctypes
import enum
import functools
import importlib
import inspect
import typing

import simulator
from simulator.games import Features, Pace, SeatView, find_game
from tests import released

# Outside every `__all__`. The docs send a game's author to the first module, and variants of Shiesta need the others.
ELSEWHERE = [
    f"simulator.{module}.{name}"
    for module, names in {
        "games.coaching": "Coach TableCoach Move Scene HIDDEN",
        "kernel.bags": "Bag new_bag copies copy_bag empty put put_all ranks_in size_of take take_all",
        "games.shiesta.cards": "is_out review_zone",
        "games.shiesta.decisions": "STEPS",
        "games.shiesta.engine": "after make_move",
        "games.shiesta.game": "Shiesta",
    }.items()
    for name in names.split()
]
# These are checked by making one, so that a released keyword may become another name for a field.
SETTINGS = {"simulator.games.Pace": Pace, "simulator.games.Features": Features}

# Python expressions for objects that users are handed, but never import.
HANDED_OUT = (
    "simulator.new_game('shiesta', seed=1)",
    "simulator.new_game('shiesta', seed=1).view.rules",
    "simulator.new_game('abroasta', seed=1).view.rules",
    "simulator.env('shiesta')",
    "simulator.vector_env('shiesta', 1)",
    "simulator.vector_env('shiesta', 1).reset(1)",
    "simulator.games.shiesta.built_in",
    "simulator.games.abroasta.built_in",
    "simulator.games.find_game('shiesta').steps",
    "simulator.games.find_game('shiesta').steps.decisions[0]",
    "simulator.games.find_game('shiesta').encoding",
    "simulator.games.Match().seats[0]",
    "simulator.games.Match().seats[0].agent",
    "simulator.games.Match().counts[0]",
)

# Commands that store no folder of their own. The figures of `advise` and `review` are not promised.
DOCUMENTS = (
    "advise shiesta --preset shithead --me '4 9 9 K / 2 10 A / ?3' --other 'J Q ? / 5 6 8 / ?3' "
    "--other '?3 / 4 6 Q / ?3' --pile '5 8' --stock 4 --gone '3 3' --seen K --against saver --against lowest "
    "--afterwards saver --by win --players 3 --decks 1 --rule skip=none --rule max_turns=300 --games 50 --seed 1 "
    "--workers 1 --strict --no-save",
    "advise shiesta --swap --rule hand_size=2 --rule table_size=1 --me '4 9 / A / ?' --other '?2 / 5 / ?' --games 20 "
    "--seed 1 --workers 1",
    "review shiesta -s random -s saver --players 2 --games 6 --guesses 20 --afterwards saver --seed 1 --workers 1",
    "review abroasta -s random -s highest --rule target=1 --games 1 --guesses 2 --afterwards highest --seed 1 "
    "--workers 1",
    "find finished/sweep --lost-by saver --limit 2 --cell 2 --workers 1",
    "find finished/run --shortest 2 --workers 1",
    "replay finished/sweep --cell 2 --game 3",
    "replay abroasta --seed 1 --deal 2 --round 1",
    "replay finished/play",
    "resume finished/run",
    "strategies abroasta",
    "rules shiesta",
    "rules shiesta --preset jokers --rule equal=false --players 3 --decks 1",
    "new abroasta fresh.py",
    "plot finished/tune --format svg",
    "report finished/tune",
)

# Commands that leave their options to the defaults. A precision ends the slow ones early.
BARE = (
    "run shiesta",
    "run abroasta",
    "compare shiesta -s saver -s lowest",
    "compare shiesta --precision 0.1",
    "compare abroasta --precision 0.1",
    "sweep shiesta --precision 0.1",
)

TABLE = {"players": 3, "decks": 1, "rules": {"equal": True}, "preset": "karma"}
PLAY = {**TABLE, "games": 12, "seed": 1, "workers": 1}
# For each function, its first arguments and the values of some keywords. Every other keyword is passed as None.
CALLS = {
    "run": (["shiesta", ["saver", "lowest"]], PLAY),
    "compare": (["shiesta", ["saver", "lowest"]], PLAY),
    "sweep": (["shiesta", ["saver", "lowest"]], PLAY | {"decks": range(1, 3)}),
    "effect": (["shiesta", "saver"], PLAY | {"vary": {"swap": [True, False]}, "expert": "lowest"}),
    "tune": (["shiesta", "tactician"], PLAY | {"games": 1000, "against": "saver"}),
    "train": (["shiesta"], PLAY | {"games": 100, "against": ["saver"], "start": "master", "no_save": True}),
    "batch": (["study.toml"], {"games": 12, "seed": 1, "workers": 1, "out": "studied"}),
    "resume": (["finished/run"], {"workers": 1}),
    "find": (["finished/run"], {"longest": 1, "workers": 1}),
    "replay": (["shiesta", ["saver", "lowest"]], TABLE | {"seed": 1, "game": 2}),
    "advise": (["shiesta", "5 K"], {"other": ["?"], "games": 4, "seed": 1, "workers": 1}),
    "review": (["shiesta", ["saver", "lowest"]], PLAY | {"games": 1, "guesses": 2, "afterwards": "saver"}),
    "play": (["shiesta", ["saver"]], TABLE | {"seed": 1, "workers": 1}),
    "env": (["shiesta"], TABLE | {"strategies": ["saver"]}),
    "vector_env": (["shiesta", 2], TABLE | {"strategies": ["saver"]}),
    "check_game": (["shiesta"], {"players": 2, "rules": {"max_turns": 4}, "deals": 1}),
}


def named(path):
    """Return the object at a dotted path."""
    module, _, name = path.rpartition(".")
    return getattr(importlib.import_module(module), name)


def exported():
    modules = map(importlib.import_module, released.MODULES)
    return [f"{module.__name__}.{name}" for module in modules for name in module.__all__]


@functools.cache
def public_classes():
    return {path: thing for path in [*exported(), *ELSEWHERE] if inspect.isclass(thing := named(path))}


def describe(path):
    """As `released.describe`, but a base class goes by its public path, which outlasts a change of its name."""
    thing = named(path)
    found = released.describe(thing)
    if path in SETTINGS:
        return {"members": {name: takes for name, takes in found["members"].items() if hasattr(thing, name)}}
    if inspect.isclass(thing) and not isinstance(thing, enum.EnumType):
        found["bases"] = [other for other, base in public_classes().items() if issubclass(thing, base)]
        is_made = not (issubclass(thing, SeatView | ctypes.Structure | Exception) or path.endswith(".World"))
        found.pop("parameters", None)
        found |= {"parameters": released.parameters(thing)} if is_made else {}
    elif path.count(".") == 1 and "parameters" in found:  # `keywords` lists what `**` takes
        found["parameters"] = [each for each in found["parameters"] if each != "**"]
    return found | ({"value": thing} if path in ELSEWHERE and isinstance(thing, str) else {})


def members_of(expression):
    """Return the public members of an expression's value: a method's parameters, or None for any other."""
    for module in released.MODULES:
        importlib.import_module(module)
    thing = eval(expression, {"simulator": simulator})
    kind = released.members(type(thing))
    return {name: kind.get(name) for name in dir(thing) if name[0] != "_" and name != "TYPE_CHECKING"}


def settings(path):
    """Return the parameters of one of SETTINGS, with their defaults where those are numbers."""
    return {
        name: {
            "positional": each.kind != each.KEYWORD_ONLY,
            "required": each.default is each.empty,
            "default": each.default if isinstance(each.default, float) else None,
        }
        for name, each in inspect.signature(SETTINGS[path]).parameters.items()
    }


def sample(path, keyword):
    """Return a value for a keyword of one of SETTINGS, which no other keyword has."""
    if SETTINGS[path] is Pace:
        return 0.1 + sum(keyword.encode()) / 10_000
    return getattr(find_game("abroasta").features, keyword)


def keywords(name):
    """Return what a function takes through `**`."""
    function = getattr(simulator, name)
    (rest,) = (each for each in inspect.signature(function).parameters.values() if each.kind == each.VAR_KEYWORD)
    return list(typing.get_args(rest.annotation)[0].__annotations__)


def defaults(command):
    """Return the set-up that a command takes by default."""
    document = released.printed(f"{command} --seed 1 --workers 1 --no-save")
    return {key: document[key] for key in ("setup", "games", "axes", "by", "margin") if key in document}


def result_of(name, keywords):
    """Call a function with all these keywords. Return the columns of its result's tables, and its other attributes."""
    arguments, values = CALLS[name]
    with released.typing_in("quit\n"):
        result = getattr(simulator, name)(*arguments, **dict.fromkeys(keywords) | values)
    if not isinstance(result, simulator.Result):
        return {}
    main = [table for table, frame in result.tables.items() if name != "play" and frame.equals(result.table)]
    return {
        "attributes": sorted(key for key in {*result.document, *result.tables} if hasattr(result, key)),
        "columns": [f"{table}.{column}" for table, frame in result.tables.items() for column in frame],
        "main": main,
    }
