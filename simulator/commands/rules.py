"""The command `rules`: a game's rule options and presets, or one table's rules in full."""

import sys
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from simulator.commands.common.command import Scope, command
from simulator.commands.common.listing import WIDTH, Listing, option_fields, option_lines, paragraph
from simulator.commands.common.options import GameArgument, TableOptions
from simulator.inputs.text import format_value

if TYPE_CHECKING:
    from simulator.games import Game


@dataclass
class RulesOptions(TableOptions, GameArgument):
    """The options of `rules`."""


@command(
    RulesOptions, place=150, example="cardsim rules shiesta\ncardsim rules shiesta --preset shithead --rule jokers=2"
)
def rules(options: RulesOptions) -> Listing:
    """List a game's rule options and presets.

    With --preset, --rule, --players or --decks, it prints the rules of that table as a text to play by.
    """
    from simulator.commands.common.setup import table_fields
    from simulator.games.registry import find_game
    from simulator.games.table_config import changed_rules, read_config

    game = find_game(options.game)
    presets = [{"name": game.name, "meaning": "The published game: every default.", "rules": {}}] + [
        {"name": name, "meaning": preset.meaning, "rules": dict(preset.rules)} for name, preset in game.presets.items()
    ]
    fields = {"game": game.name, "engine": game.engine, "rules": option_fields(game.rules), "presets": presets}
    if not options.values(Scope.SETUP):
        return Listing("rules", _choices(game, presets), fields)
    config = read_config(game, options.players, options.decks, options.rules, options.preset)
    table, text = table_fields(game, config) | {"notes": [*config.notes, *config.rule_notes]}, game.rules_text(config)
    for note in config.rule_notes:
        print(note, file=sys.stderr)
    return Listing("rules", _in_full(game, changed_rules(game, config), text), fields | {"table": table, "text": text})


def _choices(game: "Game", presets: Sequence[Mapping[str, Any]]) -> Iterator[str]:
    yield f"Rules of {game.name}, with their defaults. Change one with --rule KEY=VALUE\n"
    yield from option_lines(game.rules, 0)
    yield "\nPresets. Choose one with --preset NAME, or your own with --preset FILE.toml\n"
    for each in presets:
        yield from paragraph(f"{each['name']}: {each['meaning']}")
        yield from paragraph(_as_typed(each["rules"]), 4)
    yield f"\nTo read a table's rules in full: cardsim rules {game.as_typed} --preset {presets[-1]['name']}"


def _in_full(game: "Game", changed: Mapping[str, Any], text: str) -> Iterator[str]:
    yield from paragraph(f"{game.name}, with {_as_typed(changed)}" if changed else f"{game.name}, as published")
    for line in ("", *text.splitlines()):
        yield textwrap.fill(
            line, WIDTH, subsequent_indent="  " if line.startswith("- ") else "", break_on_hyphens=False
        )


def _as_typed(values: Mapping[str, Any]) -> str:
    return " ".join(f"{name}={format_value(value)}" for name, value in values.items())
