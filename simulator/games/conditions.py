"""From the options that describe a table to checked `Conditions`."""

from collections.abc import Iterable
from pathlib import Path

from simulator.errors import BadInput, located, quoted, unknown
from simulator.games.game import Conditions, Game
from simulator.games.registry import other_games
from simulator.inputs.files import path_of, read_toml, tidy_table
from simulator.inputs.options import Value, Whole, read_options
from simulator.inputs.text import read_pairs, tidy
from simulator.kernel.match import MAX_DECKS, MAX_PLAYERS

PLAYERS = Whole(low=2, high=MAX_PLAYERS, default=4)
DECKS = Whole(low=1, high=MAX_DECKS, default=None)


def read_rules(game: Game, given: object) -> dict[str, Value]:
    """The rules that were given, as a mapping or as KEY=VALUE texts."""
    pairs = read_pairs("rule", given, f"{next(iter(game.rules), 'rule')}=3")
    refuse_foreign_rules(game, (key for key, _ in pairs))
    return read_options("rule", game.rules, pairs, f" of {game.name}")


def refuse_foreign_rules(game: Game, keys: Iterable[str]) -> None:
    """Say where a key belongs, if it is no rule of this game but means something elsewhere."""
    for key in keys:
        if key in game.rules:
            continue
        if key in game.traits:
            raise BadInput(f"{key} belongs to a player, not to the rules. Write -s {game.default_lineup[0]}:{key}=...")
        if key in ("players", "decks", "preset"):
            raise BadInput(f"{key} is not a rule. It has an option of its own, --{key}.")
        for other in other_games(game):
            if key in other.rules:
                raise BadInput(
                    f"{key} is a rule of {other.name}, not of {game.name}, whose rules are: {', '.join(game.rules)}."
                )


def preset_name(given: object) -> str:
    """A preset as it is shown: a tidied name, or a file as it was typed."""
    return str(given).strip() if _is_file(given) else tidy(given)


def read_preset(game: Game, given: object, folder: Path) -> dict[str, Value]:
    """The rules of a named preset, or of a TOML file."""
    if given is None:
        return {}
    name = preset_name(given)
    if _is_file(given):
        table = read_toml(folder / path_of(name))
        with located(name):
            if not table:
                raise BadInput("It holds no rules. Write one on each line, as in: equal = true")
            only_rules = list(table) == ["rules"] and isinstance(table["rules"], dict)
            return read_rules(game, tidy_table(table["rules"]) if only_rules else table)
    presets: dict[str, dict[str, Value]] = {game.name: {}}
    presets |= {key: dict(preset.rules) for key, preset in game.presets.items()}
    if name in presets:
        return presets[name]
    for other in other_games(game):
        if name in (other.name, *other.presets):
            raise BadInput(
                f"{quoted(name)} is a preset of {other.name}, not of {game.name}. "
                f"Choose from: {', '.join(presets)}, or a FILE.toml."
            )
    raise unknown("preset", given, [*presets, "FILE.toml"], f" of {game.name}")


def _is_file(given: object) -> bool:
    return isinstance(given, Path) or tidy(given).endswith(".toml")


def settle(game: Game, players: int, decks: int | None, rules: dict[str, Value]) -> Conditions:
    """A playable table, with the default for every rule not given."""
    if not game.fewest_players <= players <= game.most_players:
        raise BadInput(
            f"{game.name} is for {game.fewest_players} to {game.most_players} players, not {players}. Set --players."
        )
    every_rule = {name: rules.get(name, option.default) for name, option in game.rules.items()}
    game.check_rules(every_rule)
    return game.settle(players, decks, every_rule)


def read_table(game: Game, players: object, decks: object, rules: object, preset: object) -> Conditions:
    """One table, from its options as they were given."""
    chosen = read_preset(game, preset, Path()) | read_rules(game, rules)
    return settle(game, PLAYERS.read("players", players), None if decks is None else DECKS.read("decks", decks), chosen)


def changed_rules(game: Game, conditions: Conditions) -> dict[str, Value]:
    """The rules that differ from the published game's at this table."""
    published = {name: option.default for name, option in game.rules.items()}
    open_ended = {name: None for name, default in published.items() if default is None}
    published |= {
        name: game.settle(conditions.players, conditions.decks, {**conditions.rules, **open_ended}).rules[name]
        for name in open_ended
    }
    return {name: value for name, value in conditions.rules.items() if value != published[name]}


def table_fields(game: Game, conditions: Conditions) -> dict[str, object]:
    """The table, as every document describes it."""
    return {
        "players": conditions.players,
        "decks": conditions.decks,
        "rules": dict(conditions.rules),
        "changed_rules": changed_rules(game, conditions),
    }
