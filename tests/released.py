"""Describes what this copy of cardsim offers, through public names alone, so that it runs on any version.

tests/data/release-1.0.json is its account of version 1.0, made by `python released.py FILE.json`, and test_release.py
holds today's code to it. Later releases are recorded by release/record.py, which builds on this.
"""

import contextlib
import dataclasses
import enum
import functools
import gc
import hashlib
import importlib
import inspect
import io
import itertools
import json
import re
import runpy
import shlex
import signal
import sys
from pathlib import Path
from unittest import mock

from typer.core import TyperGroup

import simulator
from simulator.games import SeatView, Strategy, find_game

DATA = Path(__file__).parent / "data"
MODULES = ("simulator", "simulator.games", "simulator.games.shiesta", "simulator.games.abroasta")
GAMES = ("shiesta", "abroasta")
STUDY = """
games = 60
seed = 1
[[experiment]]
name = "only"
command = "run"
game = "shiesta"
"""
COMMANDS = (
    "run shiesta -s saver -s lowest --games 60 --seed 1 --out stored",
    "run abroasta --games 8 --seed 1 --no-save",
    "compare shiesta -s saver -s saver --games 60 --seed 1 --matchups --no-save",
    "sweep shiesta -s saver -s lowest --players 2,9 --decks 1 --games 60 --seed 1 --out swept",
    "sweep shiesta -s saver -s lowest --compare --vary equal=true,false --games 60 --seed 1 --no-save",
    "batch study.toml --no-save",
    "tune shiesta --games 20k --seed 1 --no-save",
    "resume stored",
    "replay shiesta --seed 1",
    "replay abroasta --seed 1",
    "replay swept --cell 1 --game 2",
    "strategies",
    "rules shiesta",
    "new shiesta fresh.py",
    "plot stored",
    "report stored",
)
OTHER_RULES = {
    "shiesta": "hand_size=3 table_size=0 table_size=4 swap=false equal=true low_reverses=false burn_on_low=true "
    "attack_skips=false special_lead=false max_turns=70 wild=none wild=5 attack=none attack=J burn=none burn=A glass=8 "
    "low=none low=9 skip=8 burn_again=true four_burns=true starter=lowest voluntary_pickup=true play_out=true",
    "abroasta": "target=30 penalty=20 leftover=aside reaction_floor=0.1",
}


def digest(value):
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]


@contextlib.contextmanager
def typing_in(typed):
    """Supply standard input, and yield buffers that take standard output and standard error."""
    out, errors = io.StringIO(), io.StringIO()
    with mock.patch.multiple(sys, stdin=io.StringIO(typed), stdout=out, stderr=errors):
        yield out, errors


def cardsim(command, typed=""):
    """Run `python -m simulator COMMAND` in this process. Return its exit code, its output and its error output.

    A process for each command would spend most of its time on importing Numba. So the arguments, the streams and the
    exit are stood in for, and nothing of cardsim's is.
    """
    numbers = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
    handlers, code = {number: signal.getsignal(number) for number in numbers}, 0
    arguments = mock.patch.object(sys, "argv", ["cardsim", *shlex.split(command)])
    with typing_in(typed) as (out, errors), arguments, mock.patch("os._exit", sys.exit):
        try:
            runpy.run_module("simulator", run_name="__main__")
        except SystemExit as ending:
            code = ending.code or 0
        finally:
            gc.unfreeze()
            for number, handler in handlers.items():
                signal.signal(number, handler)
    return code, out.getvalue(), errors.getvalue()


def printed(command, typed=""):
    """The JSON that a command prints."""
    code, out, errors = cardsim(f"{command} --json", typed)
    assert code == 0, errors
    return json.loads(out)


def parameters(function):
    """Each as `name` or `name=default`. A `*` leads those that go by keyword only; `*` and `**` take the rest."""
    described = []
    for each in inspect.signature(function).parameters.values():
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            described.append("*" if each.kind == each.VAR_POSITIONAL else "**")
            continue
        is_plain = each.default is None or isinstance(each.default, int | float | str | tuple)
        default = "" if each.default is each.empty else f"={each.default!r}" if is_plain else "=..."
        described.append("*" * (each.kind == each.KEYWORD_ONLY) + each.name + default)
    return described


def takes_the_same_calls(then, now):
    """Old parameters keep their names, places and defaults, and new ones are optional."""

    def kept(old, new):
        old, new = old.lstrip("*"), new.lstrip("*")
        return old in (new, new.partition("=")[0])

    def positional(parameters):
        return [each for each in parameters if each[0] != "*"]

    in_place = len(positional(now)) >= len(positional(then)) and all(map(kept, positional(then), positional(now)))
    found = all(old in now if old in ("*", "**") else any(kept(old, new) for new in now) for old in then)
    optional = all("=" in new or new in ("*", "**") or any(kept(old, new) for old in then) for new in now)
    return in_place and found and optional


def assert_name_kept(then, now):
    """Check that a name offers all that it did, given two results of `describe`."""
    assert now.get("value") == then.get("value"), now.get("value")
    assert now.get("values", {}).items() >= then.get("values", {}).items()
    assert set(now.get("bases", [])) >= set(then.get("bases", []))
    if "parameters" in then:
        assert takes_the_same_calls(then["parameters"], now["parameters"]), now["parameters"]
    for member, parameters in then.get("members", {}).items():
        assert member in now["members"], member
        assert parameters is None or takes_the_same_calls(parameters, now["members"][member]), member


def members(kind):
    """A class's public members: a method's parameters, or None for any other."""
    declared = [name for base in kind.__mro__ for name in inspect.get_annotations(base)]
    inherited = dir(Exception) if issubclass(kind, Exception) else ()
    names = sorted(name for name in {*dir(kind), *declared} if name[0] != "_" and name not in inherited)
    return {name: parameters(each) if inspect.isfunction(each := getattr(kind, name, 0)) else None for name in names}


def describe(thing):
    if isinstance(thing, enum.EnumType):
        return {"values": {each.name: each.value for each in thing}}
    if inspect.isclass(thing):
        bases = [base.__name__ for base in thing.__mro__ if base.__name__ in (*simulator.__all__, "Exception")]
        is_made = "__init__" in vars(thing) and not issubclass(thing, SeatView)  # only an engine makes a view
        return {"bases": bases, "members": members(thing)} | ({"parameters": parameters(thing)} if is_made else {})
    if callable(thing):
        return {"parameters": parameters(thing)}
    if dataclasses.is_dataclass(thing):
        return {"value": [int(field) for field in dataclasses.astuple(thing)]}
    return {"value": int(thing)} if isinstance(thing, int) else {}


@functools.cache
def public_names():
    modules = map(importlib.import_module, MODULES)
    return {f"{each.__name__}.{name}": describe(getattr(each, name)) for each in modules for name in each.__all__}


def keywords():
    """What each function takes through `**options`."""
    functions = ("run", "compare", "sweep", "batch", "tune", "resume", "replay")
    hints = {name: getattr(simulator, name).__annotations__["options"] for name in functions}
    return {name: list(hint.__args__[0].__annotations__) for name, hint in hints.items()}


@functools.cache
def command_line():
    """Each command's arguments in order, and what follows each spelling of each option."""
    with mock.patch.object(TyperGroup, "main", autospec=True) as main:
        cardsim("")
    root, found = main.call_args.args[0], {}
    for name, command in {"cardsim": root, **root.commands}.items():
        arguments = [each for each in command.params if each.param_type_name == "argument"]
        found[name] = {
            "arguments": ["required" if each.required else "optional" for each in arguments],
            "options": {
                spelling: "nothing" if each.is_flag else "repeated" if each.multiple else "value"
                for each in command.params
                if each not in arguments
                for spelling in (*each.opts, *each.secondary_opts)
            },
        }
    return found


def assert_command_kept(then, now):
    """Check that a command takes all that it did, given two entries of `command_line`."""
    assert len(now["arguments"]) >= len(then["arguments"])
    assert now["arguments"].count("required") <= then["arguments"].count("required")
    for spelling, takes in then["options"].items():
        assert now["options"][spelling] in (takes, "repeated" if takes == "value" else takes), spelling


def fields(value, path=""):
    """The path and the JSON type of all that is in a document. Keys that are data, such as lengths, count as one."""
    if isinstance(value, dict):
        return {path + ":object"}.union(
            *(fields(each, f"{path}.{re.sub(r'^-?[0-9]+$', 'N', key)}") for key, each in value.items())
        )
    if isinstance(value, list):
        return {path + ":array"}.union(*(fields(each, path + "[]") for each in value))
    return {f"{path}:{'number' if type(value) in (int, float) else type(value).__name__}"}


def documents():
    """The fields that each command prints. It writes into the current folder."""
    Path("study.toml").write_text(STUDY)
    return {command: sorted(fields(printed(command))) for command in COMMANDS}


def catalogue(game):
    """The defaults of every rule and of every built-in strategy's parameters, and each preset's rules."""
    rules, strategies = printed(f"rules {game}"), printed(f"strategies {game}")["strategies"]
    return {
        "rules": {each["name"]: each["default"] for each in rules["rules"]},
        "presets": {each["name"]: each["rules"] for each in rules["presets"]},
        "strategies": {each["name"]: {p["name"]: p["default"] for p in each["parameters"]} for each in strategies},
    }


def tables(game):
    """Commands that between them seat every built-in strategy, under every preset and each rule."""
    offered = catalogue(game)
    quick = [name for name in offered["strategies"] if name != "search"]
    games = 600 if game == "shiesta" else 60
    mixed = " ".join(f"-s {name}" for name in quick)
    usual = "-s tactician -s random -s lowest"
    options = [f"-s {name} -s lowest --players {players}" for name in quick for players in (2, 4)]
    options += ["", f"{usual} --players 5", f"{usual} --players 12 --decks 5", mixed]
    options += [f"{usual} --players 3 --rule {rule}" for rule in OTHER_RULES[game].split()]
    options += [
        f"-s {name} -s highest --players 4 --preset {preset}" for preset in offered["presets"] for name in quick
    ]
    if game == "abroasta":
        options.append("-s hoarder:reaction=0.4,eye=1 -s highest:eye=0.3 --players 4")
    commands = [f"run {game} {each} --games {games}" for each in options]
    commands += [f"compare {game} --games {games}", f"sweep {game} {usual} --players 3,4 --decks 1,2 --games {games}"]
    if game == "shiesta":
        presets = ["", *(f"--preset {preset}" for preset in offered["presets"])]
        commands += [f"run {game} -s search -s saver --players 3 {preset} --games 6" for preset in presets]
    return [" ".join(command.split()) for command in commands]


def totals(command):
    """What seed 1 gives, for each table of a command."""
    document, found = printed(f"{command} --seed 1 --workers 1 --no-save"), []
    for table in document.get("cells", [document]):
        entrants = table.get("entrants") or sorted(table["ranking"], key=lambda each: each["strategy"])
        found.append(
            {
                "games": table["games"],
                "unfinished": table["unfinished"],
                "length": sum(int(length) * count for length, count in table["length_counts"].items()),
                "lengths": digest(table["length_counts"]),
                "scores": digest([each["score_counts"] for each in entrants]),
                "wins": [round(each["win_rate"], 9) for each in entrants + table.get("seats", [])],
                "losses": [round(each["loss_rate"], 9) for each in entrants],
            }
        )
    return found


def story(command):
    """Who did what in a replay, holding what."""
    moves = printed(f"replay {command} --seed 1")["moves"]
    return [len(moves), digest([[move[field] for field in ("seat", "event", "when", "hand")] for move in moves])]


def view_values(game, preset=None, only=None):
    """A digest, for each member of each view (or each named in `only`), of all that it showed in one game."""
    seen = {}
    package = importlib.import_module(f"simulator.games.{game}")

    def note(owner, thing, view):
        piles = range(view.piles) if game == "abroasta" else ()
        ranks = [int(rank) for rank in package.Rank if rank <= 14]
        domains = {"seat": range(view.players), "rank": ranks, "top": [0, *ranks], "suit": range(4), "pile": piles}
        for name, takes in members(type(thing)).items():
            key = f"{owner}.{name}"
            if name in ("rules", "memory") or name.startswith("random") or (only is not None and key not in only):
                continue
            value = getattr(thing, name)
            every = itertools.product(*(domains[each] for each in takes[1:] if "=" not in each)) if takes else None
            values = [value(*arguments) for arguments in every] if takes else [value]
            seen.setdefault(key, []).append(
                [round(each, 9) if isinstance(each, float) else int(each) for each in values]
            )

    def watching(decision):
        def watch(view):
            note(decision.name, view, view)
            note("rules", view.rules, view)
            seen.setdefault(f"{decision.name}.memory", []).append(len(view.memory))
            draws = [view.random(), view.random_below(9), view.random_member(0b101100)]
            seen.setdefault(f"{decision.name}.random", []).append([float(each) for each in draws])
            return find_game(game).strategy("tactician").decide(decision.name, view)

        return watch

    watcher = Strategy(game, {decision.name: watching(decision) for decision in find_game(game).decisions}, "watcher")
    rules = {"target": 1} if game == "abroasta" else {}
    simulator.replay(game, [watcher, "lowest", "highest"], preset=preset, rules=rules, seed=1, no_jit=True, quiet=True)
    return {key: digest(values) for key, values in sorted(seen.items())}


def stored_run(game):
    """The result of one game between all the built-in strategies. It holds a digest of each one's source."""
    seated = " ".join(f"-s {name}" for name in catalogue(game)["strategies"])
    return printed(f"run {game} {seated} --games 1 --seed 1 --no-save") | {
        "timing": {"seconds": 1, "games_per_second": 1}
    }


def record():
    replays = [
        *GAMES,
        "abroasta --players 5",
        *(f"shiesta --preset {name}" for name in catalogue("shiesta")["presets"]),
    ]
    return {
        "names": public_names(),
        "keywords": keywords(),
        "commands": command_line(),
        "documents": documents(),
        "catalogue": {game: catalogue(game) for game in GAMES},
        "views": {table: view_values(*table.split()) for table in (*GAMES, "shiesta palace")},
        "stories": {command: story(command) for command in replays},
        "stored": {game: stored_run(game) for game in GAMES},
        "totals": {command: totals(command) for game in GAMES for command in tables(game)},
    }


def as_text(recorded):
    """JSON with a line for each entry."""
    parts = (
        f"{json.dumps(part)}: {{\n"
        + ",\n".join(f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in entries.items())
        for part, entries in recorded.items()
    )
    return "{\n" + "\n},\n".join(parts) + "\n}\n}\n"


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(as_text(record()))
