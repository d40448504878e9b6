"""Reading a table's players, decks, rules and preset into a checked `TableConfig`."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from simulator.errors import BadInput, located, quoted, unknown
from simulator.games.game import Game, TableConfig, new_state
from simulator.games.registry import other_games
from simulator.inputs.files import path_of, read_toml, with_normalised_keys
from simulator.inputs.options import Value, Whole, read_options
from simulator.inputs.text import as_list, normalised, read_pairs
from simulator.kernel.match import MAX_DECKS, MAX_PLAYERS

PLAYERS = Whole(low=2, high=MAX_PLAYERS, default=4)
DECKS = Whole(low=1, high=MAX_DECKS, default=None)
MAX_CHAIN = 20


def read_rules(game: Game, given: object) -> dict[str, Value]:
    """Return the checked rules that were given as a mapping, as a KEY=VALUE text, or as a list of those."""
    example = f"{next(iter(game.rules), 'rule')}=3"
    pairs = [pair for part in as_list(given) for pair in read_pairs("rule", part, example)]
    refuse_foreign_rules(game, (key for key, _ in pairs))
    return read_options("rule", game.rules, pairs, f" of {game.name}")


def refuse_foreign_rules(game: Game, keys: Iterable[str]) -> None:
    """Raise BadInput, saying where a key belongs, if it is no rule of this game but means something elsewhere."""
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
    """Return a preset's name as it is shown: normalised, or for a file as it was typed."""
    return str(given).strip() if _is_file(given) else normalised(given)


def read_preset(game: Game, given: object, folder: Path, named_by: Sequence[Path] = ()) -> dict[str, Value]:
    """Return the rules of a named preset or of a TOML file. `named_by` are the files that led to it."""
    if given is None:
        return {}
    name = preset_name(given)
    if _is_file(given):
        return _read_rules_file(game, name, folder / path_of(name), named_by)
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


def _read_rules_file(game: Game, name: str, path: Path, named_by: Sequence[Path]) -> dict[str, Value]:
    """Return a file's rules, from its top level or its `rules` section, on top of those of its `preset`."""
    content = read_toml(path)
    for place, earlier in enumerate(named_by):
        if path.samefile(earlier):
            circle = ", which starts from ".join(each.name for each in (*named_by[place + 1 :], path))
            raise BadInput(
                f"Presets cannot start from each other in a circle: {earlier.name} starts from {circle}. "
                f"Take the preset line out of {named_by[-1].name}."
            )
    if len(named_by) >= MAX_CHAIN:
        raise BadInput(f"At most {MAX_CHAIN} rules files may start from one another.")
    with located(name):
        under = None if "rules" in game.rules else content.pop("rules", None)
        parts = [content, *(with_normalised_keys(part) if isinstance(part, dict) else part for part in as_list(under))]
        if not any(parts):
            raise BadInput("It holds no rules. Write one on each line, as in: equal = true")
        starts = [part.pop("preset") for part in parts if isinstance(part, dict) and "preset" in part]
        if len(starts) > 1 or not all(isinstance(start, str) for start in starts):
            raise BadInput('A file starts from one preset, whose name is in quotes, as in: preset = "base.toml"')
        inherited = read_preset(game, next(iter(starts), None), path.parent, (*named_by, path))
        return inherited | read_rules(game, parts)


def _is_file(given: object) -> bool:
    return isinstance(given, Path) or normalised(given).endswith(".toml")


def make_config(game: Game, players: int, decks: int | None, rules: dict[str, Value]) -> TableConfig:
    """Return the table config, with the default for every rule not given. Raise BadInput if it cannot be played."""
    if not game.fewest_players <= players <= game.most_players:
        raise BadInput(
            f"{game.name} is for {game.fewest_players} to {game.most_players} players, not {players}. Set --players."
        )
    every_rule = {name: rules.get(name, option.default) for name, option in game.rules.items()}
    game.check_rules(every_rule)
    return replace(game.settle(players, decks, every_rule), rule_notes=tuple(game.side_effects(rules)))


def ignores_decks(game: Game, config: TableConfig) -> bool:
    """Return whether the game takes other deck counts at this table, and lays out the same state for all of them.

    The state is all that an engine can read, so such a game plays the same games whatever the count.
    """
    states = []
    for decks in range(1, MAX_DECKS + 1):
        with suppress(Exception):  # a plug-in may fail in any way at a count that its user never gives
            states.append(bytes(new_state(game, game.settle(config.players, decks, dict(config.rules)))))
            if states[-1] != states[0]:
                return False
    return len(states) > 1


def decks_have_no_effect(game: Game) -> BadInput:
    """Return the error for a deck count that a game ignores."""
    return BadInput(f"--decks has no effect: {game.name} plays the same games with any deck count. Leave it out.")


def usual_players(game: Game, named: int = 0, preferred: int | None = None) -> int:
    """Return the default number of players: `preferred`, or a seat for each of several named strategies, or 4."""
    if preferred is None and named >= 2:
        return max(named, game.fewest_players)
    return min(max(preferred or PLAYERS.default, game.fewest_players), game.most_players)


def read_config(game: Game, players: object, decks: object, rules: object, preset: object) -> TableConfig:
    """Return the table config for these options, as the user gave them."""
    chosen = read_preset(game, preset, Path()) | read_rules(game, rules)
    return make_config(
        game, PLAYERS.read("players", players), None if decks is None else DECKS.read("decks", decks), chosen
    )


def changed_rules(game: Game, config: TableConfig) -> dict[str, Value]:
    """Return the rules that differ from the published game's at this table."""
    published = {name: option.default for name, option in game.rules.items()}
    open_ended = {name: None for name, default in published.items() if default is None}
    published |= {
        name: game.settle(config.players, config.decks, {**config.rules, **open_ended}).rules[name]
        for name in open_ended
    }
    return {name: value for name, value in config.rules.items() if value != published[name]}
