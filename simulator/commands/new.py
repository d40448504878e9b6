"""The command `new`: a file with a short strategy that works."""

import os
from dataclasses import dataclass

from simulator.commands.common.command import CommandOption, argument, command
from simulator.commands.common.listing import Listing
from simulator.commands.common.options import GameArgument
from simulator.errors import BadInput
from simulator.inputs.files import path_of
from simulator.inputs.text import shell_line
from simulator.storage.disk import reporting_failure


@dataclass
class NewOptions(GameArgument):
    """The options of `new`."""

    file: CommandOption[str, str] = argument("FILE", "The Python file to write.")


@command(NewOptions, place=160, example="cardsim new shiesta mine.py")
def new(options: NewOptions) -> Listing:
    """Start your own strategy, from a short one that works."""
    from simulator.games.registry import find_game

    game, path = find_game(options.game), path_of(options.file)
    if game.template is None:
        raise BadInput(f"{game.name} has no template for a new strategy.")
    if path.suffix.lower() != ".py":
        raise BadInput(
            f"A strategy's file must end in .py, as {path.stem or 'mine'}.py does, and {options.file!r} does not."
        )
    name = shell_line([str(path)])
    # The name stands in a docstring and a comment, which a backslash or a quote could end.
    text = game.template.read_text().replace("THIS_FILE", name if name == str(path) and name.isascii() else "FILE.py")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        opened = path.open("x", encoding="utf-8")
    except OSError as error:
        cause = "It exists, and is never written over" if os.path.lexists(path) else error.strerror
        raise BadInput(f"Cannot write {path}. {cause}. Choose another name.") from None
    with reporting_failure(path), opened:
        opened.write(text)
    lines = [f"Wrote {path}. Try it with:", f"  cardsim compare {game.name} -s {name} -s {game.default_lineup[0]}"]
    return Listing("new", lines, {"game": game.name, "engine": game.engine, "files": [str(path)]})
