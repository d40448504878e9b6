"""The commands that say what can be chosen, and the one that starts a new strategy."""

import os
import re
import sys
import textwrap
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any

import typer

from simulator.cli import options
from simulator.cli.commands import command
from simulator.cli.output import show_json_without_play
from simulator.errors import BadInput
from simulator.inputs.files import path_of
from simulator.inputs.options import Option
from simulator.inputs.text import spell
from simulator.reporting.words import shell_line
from simulator.storage.disk import reporting_failure

if TYPE_CHECKING:
    from simulator.games import Game

_WIDTH = 80


@command(place=140)
def strategies(
    game: Annotated[str | None, typer.Argument(metavar="[GAME]", help="Default: all.", show_default=False)] = None,
    as_json: options.Json = False,
) -> None:
    """List the built-in strategies and their parameters.

    \b
    Example:
      cardsim strategies shiesta
    """
    from simulator.games.registry import find_game, usable_games

    games = usable_games() if game is None else [find_game(game)]
    if as_json:
        entries = [
            {
                "game": each.name,
                "name": strategy.name,
                "description": strategy.description,
                "parameters": _described({**strategy.parameters, **each.traits}),
            }
            for each in games
            for strategy in each.strategies
        ]
        return show_json_without_play(
            "strategies", ({} if game is None else _about(games[0])) | {"strategies": entries}
        )
    for each in games:
        print(f"Strategies for {each.name}. Set parameters as -s NAME:KEY=VALUE,KEY=VALUE\n")
        for strategy in each.strategies:
            _say(strategy.name, 0)
            for paragraph in strategy.description.split("\n\n"):
                _say(paragraph, 4)
            _list_options(strategy.parameters, 4)
            print()
        if each.traits:
            _say("With any strategy", 0)
            _list_options(each.traits, 4)
            print()
    return None


@command(place=150)
def rules(
    game: options.Game,
    players: options.FourPlayers = None,
    decks: options.Decks = None,
    rule: options.Rules = None,
    preset: options.Preset = None,
    as_json: options.Json = False,
) -> None:
    """List a game's rule options and presets, or spell out one table's rules.

    \b
    Example:
      cardsim rules shiesta
      cardsim rules shiesta --preset shithead --rule jokers=2
    """
    from simulator.games import find_game

    found = find_game(game)
    is_of_a_table = bool(rule) or (players, decks, preset) != (None, None, None)
    spelt_out = _spelt_out(found, players, decks, rule, preset) if is_of_a_table else {}
    presets: list[dict[str, Any]] = [
        {"name": found.name, "meaning": "The published game: every default.", "rules": {}}
    ] + [
        {"name": name, "meaning": preset.meaning, "rules": dict(preset.rules)} for name, preset in found.presets.items()
    ]
    if as_json:
        choices = {"rules": _described(found.rules), "presets": presets}
        return show_json_without_play("rules", _about(found) | choices | spelt_out)
    if spelt_out:
        return _print_table(found, spelt_out["table"], spelt_out["text"])
    print(f"Rules of {found.name}, with their defaults. Change one with --rule KEY=VALUE\n")
    _list_options(found.rules, 0)
    print("\nPresets. Choose one with --preset NAME, or your own with --preset FILE.toml\n")
    for each in presets:
        _say(f"{each['name']}: {each['meaning']}", 0)
        _say(_as_typed(each["rules"]), 4)
    print(f"\nTo read a table's rules in full: cardsim rules {found.name} --preset {presets[-1]['name']}")
    return None


def _spelt_out(game: "Game", players: object, decks: object, given: object, preset: object) -> dict[str, Any]:
    from simulator.experiments.trial import table_of
    from simulator.games.conditions import read_table, usual_players

    conditions = read_table(game, usual_players(game) if players is None else players, decks, given, preset)
    table = table_of(game, conditions) | {"notes": [*conditions.notes, *conditions.rule_notes]}
    for note in conditions.rule_notes:
        print(note, file=sys.stderr)
    return {"table": table, "text": game.rules_text(conditions)}


def _print_table(game: "Game", table: Mapping[str, Any], text: str) -> None:
    changed = _as_typed(table["changed_rules"])
    _say(f"{game.name}, with {changed}" if changed else f"{game.name}, as published", 0)
    for line in ("", *text.splitlines()):
        print(textwrap.fill(line, _WIDTH, subsequent_indent="  " * line.startswith("- "), break_on_hyphens=False))


def _as_typed(values: Mapping[str, Any]) -> str:
    return " ".join(f"{name}={spell(value)}" for name, value in values.items())


@command(place=160)
def new(
    game: options.Game,
    file: Annotated[str, typer.Argument(metavar="FILE", help="The Python file to write.")],
    as_json: options.Json = False,
) -> None:
    """Start your own strategy, from a short one that works.

    \b
    Example:
      cardsim new shiesta mine.py
    """
    from simulator.games import find_game

    found, path = find_game(game), path_of(file)
    if found.template is None:
        raise BadInput(f"{found.name} has no template for a new strategy.")
    if path.suffix.lower() != ".py":
        raise BadInput(f"A strategy's file must end in .py, as {path.stem or 'mine'}.py does, and {file!r} does not.")
    name = shell_line([str(path)])
    # The name stands in a docstring and a comment, which a backslash or a quote could end.
    text = found.template.read_text().replace("THIS_FILE", name if name == str(path) and name.isascii() else "FILE.py")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        opened = path.open("x", encoding="utf-8")
    except OSError as error:
        cause = "It exists, and is never written over" if os.path.lexists(path) else error.strerror
        raise BadInput(f"Cannot write {path}. {cause}. Choose another name.") from None
    with reporting_failure(path), opened:
        opened.write(text)
    if as_json:
        return show_json_without_play("new", _about(found) | {"files": [str(path)]})
    return print(f"Wrote {path}. Try it with:\n  cardsim compare {found.name} -s {name} -s {found.default_lineup[0]}")


def _about(game: "Game") -> dict[str, Any]:
    return {"game": game.name, "engine": game.engine}


def _described(declared: Mapping[str, Option]) -> list[dict[str, Any]]:
    return [
        {"name": name, "default": option.default, "allowed": option.allowed, "meaning": option.meaning}
        for name, option in declared.items()
    ]


def _list_options(declared: Mapping[str, Option], indent: int) -> None:
    for name, option in declared.items():
        _say(f"{name}{'' if option.default is None else f'={spell(option.default)}'}  ({option.allowed})", indent)
        _say(option.meaning, indent + 4)


def _say(text: str, indent: int) -> None:
    """Wrap a paragraph. Each item of a numbered list starts a new line."""
    for item in re.split(r"\n(?=\d\. )", text) if text else []:
        print(textwrap.indent(textwrap.fill(re.sub(r"\n\s*", " ", item), _WIDTH - indent), " " * indent))
