"""A game that lies in a user's Python file: a `CardGame`, or any other `Game`."""

import inspect
import sys
from pathlib import Path
from types import ModuleType

from simulator.errors import BadInput
from simulator.games import kit
from simulator.games.game import Game
from simulator.games.kit.card_game import CardGame
from simulator.games.kit.game import game_of
from simulator.inputs.files import UserFiles
from simulator.jit.cache import digest_of
from simulator.strategies.loading import run_file
from simulator.strategies.syntax import source_line

_loaded: dict[str, tuple[Game, dict[str, str]]] = {}  # by a file's name: its latest game, and all the texts of that


def game_in_file(name: str, files: UserFiles) -> Game:
    """Return the game in one of the user's files, which is run unless it has been with the same text."""
    game, texts = _loaded.get(name, (None, {}))
    if game and all(files.has(each) and files.read(each) == text for each, text in texts.items()):
        return game
    try:
        module, texts = run_file(Path(name), files, module_name=f"cardsim_game_{digest_of(name, files.read(name))}")
    except BadInput as error:
        if isinstance(cause := error.__context__, NameError) and cause.name in kit.__all__:
            raise BadInput(f"{error}\nImport it: from {kit.__name__} import {cause.name}") from None
        raise
    sys.modules[module.__name__] = module  # where pickles and cached machine code find its classes
    game = _game_of(module, name, texts)
    game.file, game._pickled_as = name, (game_in_file, (name, UserFiles(texts=texts, is_stored=True)))
    _loaded[name] = game, texts
    return game


def _game_of(module: ModuleType, name: str, texts: dict[str, str]) -> Game:
    own = [each for each in vars(module).values() if inspect.isclass(each) and each.__module__ == module.__name__]
    classes = [each for each in own if issubclass(each, CardGame | Game)]
    last = [each for each in dict.fromkeys(classes) if not set(each.__subclasses__()) & set(classes)]
    if not last:
        raise BadInput(f"{name} holds no game, which is a class such as `cardsim new game FILE.py` writes.")
    if len(last) > 1:
        raise BadInput(f"{name} holds {' and '.join(each.__name__ for each in last)}. Give each game its own file.")
    (cls,) = last
    try:
        return game_of(cls, vars(module), name, texts) if issubclass(cls, CardGame) else cls()
    except (BadInput, TypeError) as error:  # the latter is that of a Game that lacks a method
        lines = (at for at, line in enumerate(texts[name].split("\n"), 1) if line.startswith(f"class {cls.__name__}("))
        raise BadInput(f"{name} cannot be loaded. {error}\n{source_line(name, next(lines, 1))}") from None
