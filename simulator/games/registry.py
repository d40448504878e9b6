"""The registry of games: built-in ones, those that a program registers, installed plug-ins, and users' files."""

import importlib
import traceback
from contextlib import suppress
from pathlib import Path

from simulator.errors import BadInput, quoted, unknown
from simulator.games.game import Game
from simulator.inputs.files import UserFiles
from simulator.inputs.text import normalised
from simulator.kernel.match import MAX_DECISIONS, MAX_TRAITS, Match

_BUILT_IN = ("shiesta", "abroasta")  # in the order shown to users; no other generic code names a game
_PLUGIN_GROUP = "cardsim.games"

REGISTERED: dict[str, Game] = {}  # the games loaded so far, by normalised name


def register_game(game: Game) -> None:
    """Make `game` known to every command. It replaces a game of the same name."""
    if tuple(game.state._fields_[0]) != ("match", Match):
        raise BadInput(f"The first field of {game.name}'s state must be ('match', Match).")
    if len(game.decisions) > MAX_DECISIONS or len(game.traits) > MAX_TRAITS:
        raise BadInput(f"A game may have {MAX_DECISIONS} decisions and {MAX_TRAITS} traits at most.")
    REGISTERED[normalised(game.name)] = game


def find_game(name: object, files: UserFiles | None = None) -> Game:
    """Return the game called `name`, importing its module on first use. Raise BadInput if there is none.

    A `name` that ends in .py is that of a file which holds a game. It is read through `files`, or from the disk.
    """
    key = normalised(name)
    if is_game_file(name):
        return _load_file(Path(str(name).strip()).as_posix(), files or UserFiles())
    if key not in REGISTERED:
        if key in _BUILT_IN:
            importlib.import_module(f"simulator.games.{key}")
        elif module := _plugins().get(key):
            _load_plugin(key, module)
    if key not in REGISTERED:
        if (files or UserFiles()).has(file := f"{str(name).strip()}.py"):
            raise BadInput(f"Unknown game {quoted(name)}. Did you mean the file {file}?")
        raise unknown("game", name, [*game_names(), "FILE.py"])
    return REGISTERED[key]


def is_built_in_game(name: object) -> bool:
    """Return whether a game of this name comes with cardsim. Nothing is imported to find out."""
    return normalised(name) in _BUILT_IN


def is_game_file(name: object) -> bool:
    """Return whether what a user gave for a game is the name of a Python file."""
    return normalised(name).endswith(".py")


def _load_file(name: str, files: UserFiles) -> Game:
    """Return the game in a file. It does not stay registered, so that no stored name ever runs a file's code."""
    from simulator.games.files import game_in_file

    before = dict(REGISTERED)
    try:
        register_game(game := game_in_file(name, files))
    finally:
        REGISTERED.clear()
        REGISTERED.update(before)
    return game


def replacement_of(game: Game) -> str | None:
    """Return the name of the game's class if it is a user's, and has taken the place of a built-in game."""
    is_users = not type(game).__module__.startswith("simulator.")
    return type(game).__name__ if is_users and normalised(game.name) in _BUILT_IN else None


def game_names() -> list[str]:
    """Return the name of every game that `find_game` knows."""
    return list(dict.fromkeys([*_BUILT_IN, *REGISTERED, *_plugins()]))


def usable_games() -> list[Game]:
    """Return every game but those of broken plug-ins, which are reported only when asked for by name."""
    games = []
    for name in game_names():
        with suppress(BadInput):
            games.append(find_game(name))
    return games


def other_games(game: Game) -> list[Game]:
    """Return the usable games other than this one, in which to look for a rule or a strategy that it lacks."""
    return [other for other in usable_games() if other.name != game.name]


def _load_plugin(name: str, module: str) -> None:
    try:
        importlib.import_module(module)
    except (Exception, SystemExit) as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        where = "" if place.filename.startswith("<") else f" ({place.filename}, line {place.lineno})"
        raise BadInput(
            f"The game {name} cannot be loaded from its plug-in {module}: {type(error).__name__}: {error}{where}. "
            "Mend the plug-in, or uninstall it."
        ) from error
    if name not in REGISTERED:
        raise BadInput(f"The plug-in {module} is installed as the game {name}, but registers no game of that name.")


def _plugins() -> dict[str, str]:
    from importlib.metadata import entry_points

    return {normalised(entry.name): entry.module for entry in entry_points(group=_PLUGIN_GROUP)}
