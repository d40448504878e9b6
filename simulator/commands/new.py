"""The command `new`: a file with a short strategy, rule or game that works."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from simulator.commands.common.command import CommandOption, Options, argument, command
from simulator.commands.common.listing import Listing
from simulator.errors import BadInput
from simulator.inputs.files import path_of
from simulator.inputs.text import normalised, shell_line
from simulator.storage.disk import reporting_failure

if TYPE_CHECKING:
    from simulator.games import Game


@dataclass
class NewOptions(Options):
    """The options of `new`."""

    game: CommandOption[str, str] = argument("GAME", "The game to write a strategy for, or the word rule or game.")
    file: CommandOption[str, str] = argument("FILE", "The Python file to write.")
    rule_file: CommandOption[str | None, str | None] = argument(
        "RULE_FILE", "For a rule, write: cardsim new rule GAME RULE_FILE", is_required=False
    )


@command(
    NewOptions,
    place=160,
    example="cardsim new shiesta mine.py\ncardsim new rule shiesta our_rule.py\ncardsim new game our_game.py",
)
def new(options: NewOptions) -> Listing:
    """Start a strategy, a rule or a game.

    It writes a short working example for you to edit, and never overwrites a file.
    """
    from simulator.games.registry import find_game

    if normalised(options.game) == "rule":
        return _new_rule(options.file, options.rule_file)
    if options.rule_file is not None:
        raise BadInput("new takes one FILE. For a rule, write: cardsim new rule GAME FILE")
    if normalised(options.game) == "game":
        return _new_game(options.file)
    game = find_game(options.game)
    if game.template is None:
        raise BadInput(f"{game.name} has no template for a new strategy.")
    path = _write(game.template, "strategy", options.file, game.as_typed)
    return _written(game, path, ["compare", game.as_typed, "-s", str(path), "-s", game.default_lineup[0]])


def _new_game(file: str) -> Listing:
    from simulator.games.kit.game import TEMPLATE
    from simulator.games.registry import find_game

    path = _write(TEMPLATE, "game", file)
    return _written(find_game(path), path, ["compare", str(path)])


def _new_rule(game_name: str, file: str | None) -> Listing:
    from simulator.games.registry import find_game
    from simulator.games.table_config import check_rule_file_names

    if file is None:
        raise BadInput("A new rule needs a game and a file: cardsim new rule GAME FILE")
    game = find_game(game_name)
    if game.hooks is None:
        raise BadInput(f"{game.name} has no hooks, so it takes no rule files.")
    check_rule_file_names(game, [file])
    path = _write(game.hooks.template, "rule", file)
    return _written(game, path, ["effect", game.name, "--vary", f"custom=none,{path}"])


def _write(template: Path, noun: str, file: str, game: str = "") -> Path:
    """Copy a template to a new file, and return its path."""
    path = path_of(file)
    if path.suffix.lower() != ".py":
        raise BadInput(f"A {noun}'s file must end in .py, as {path.stem or 'mine'}.py does, and {file!r} does not.")
    shown = Path(_in_source(str(path), "FILE.py"))
    text = template.read_text().replace("THIS_FILE", str(shown)).replace("THIS_STEM", shown.stem)
    text = text.replace("THIS_GAME", _in_source(game, "GAME.py"))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        opened = path.open("x", encoding="utf-8")
    except OSError as error:
        cause = "It exists, and is never written over" if os.path.lexists(path) else error.strerror
        raise BadInput(f"Cannot write {path}. {cause}. Choose another name.") from None
    with reporting_failure(path), opened:
        opened.write(text)
    return path


def _in_source(name: str, otherwise: str) -> str:
    """Return a name for a docstring or a comment, unless a backslash or a quote in it could end those."""
    return name if shell_line([name]) == name and name.isascii() else otherwise


def _written(game: "Game", path: Path, to_try: list[str]) -> Listing:
    lines = [f"Wrote {path}. Try it with:", f"  {shell_line(['cardsim', *to_try])}"]
    return Listing("new", lines, {"game": game.name, "engine": game.engine, "files": [str(path)]})
