"""Reading a table's players, decks, rules and preset into a checked `TableConfig`."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from simulator.errors import BadInput, located, quoted, unknown
from simulator.games.game import Game, TableConfig, new_state
from simulator.games.hooks.custom_rules import CustomRules
from simulator.games.hooks.option import (
    CUSTOM,
    NONE,
    RuleFileLoader,
    RuleFilesOption,
    check_names,
    names_in_value,
    parameters_of,
    seen_from,
)
from simulator.games.hooks.rule_file import RuleFile
from simulator.games.registry import other_games
from simulator.inputs.files import path_of, read_toml, with_normalised_keys
from simulator.inputs.options import Value, Whole, read_options
from simulator.inputs.text import as_list, normalised, read_pairs
from simulator.kernel.match import MAX_DECKS, MAX_PLAYERS

PLAYERS = Whole(low=2, high=MAX_PLAYERS, default=4)
DECKS = Whole(low=1, high=MAX_DECKS, default=None)
SIZES = {"players": PLAYERS, "decks": DECKS}
MAX_CHAIN = 20


def read_rules(
    game: Game, given: object, loader: RuleFileLoader | None = None, written_in: Path = Path()
) -> dict[str, Value]:
    """Return the checked rules that were given as a mapping, as a KEY=VALUE text, or as a list of those.

    The rule files that they name are loaded. Their names are relative to the folder `written_in`.
    """
    loader, example = loader or RuleFileLoader(), f"{next(iter(game.rules), 'rule')}=3"
    pairs = [pair for part in as_list(given) for pair in read_pairs("rule", part, example)]
    refuse_foreign_rules(game, (key for key, _ in pairs))
    if takes_rule_files(game):
        for place, (key, value) in enumerate(pairs):
            if key == CUSTOM:
                pairs[place] = key, (files := seen_from(written_in, game.rules[key].read(key, value)))
                load_rule_files(game, {key: files}, loader)
        for key, _ in pairs:
            loader.refuse_unknown_parameter(key)
    return read_options("rule", {**game.rules, **loader.options}, pairs, f" of {game.name}")


def takes_rule_files(game: Game) -> bool:
    """Return whether a game's rule `custom` names rule files. A plug-in may have another rule of that name."""
    return isinstance(game.rules.get(CUSTOM), RuleFilesOption)


def load_rule_files(game: Game, rules: Mapping[str, Value], loader: RuleFileLoader) -> tuple[RuleFile, ...]:
    """Run the rule files that some checked rules name, unless the loader has done so, and return them."""
    if not (game.hooks and takes_rule_files(game)):
        return ()
    names = names_in_value(rules.get(CUSTOM, NONE))
    check_rule_file_names(game, names)
    return loader.load(game.hooks, names)


def check_rule_file_names(game: Game, names: list[str]) -> None:
    """Raise BadInput if a table cannot have rule files of these names, whose stems go before their parameters."""
    check_names(names, {*game.rules, *game.traits, *SIZES, "preset"})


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


def read_preset(
    game: Game, given: object, loader: RuleFileLoader | None = None, named_by: Sequence[Path] = ()
) -> dict[str, Value]:
    """Return the rules of a named preset or of a TOML file, with any `players` and `decks` that a file gives.

    Files are relative to the loader's folder. `named_by` are the files that led to this one.
    """
    if given is None:
        return {}
    name = preset_name(given)
    if _is_file(given):
        typed = named_by[-1].parent / path_of(name) if named_by else Path(name)
        return _read_preset_file(game, name, typed, loader or RuleFileLoader(), named_by)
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


def _read_preset_file(
    game: Game, name: str, path: Path, loader: RuleFileLoader, named_by: Sequence[Path]
) -> dict[str, Value]:
    """Return a file's rules, from its top level or its `rules` section, on top of those of its `preset`."""
    content = read_toml(loader.files.path(path))
    for place, earlier in enumerate(named_by):
        if loader.files.path(path).samefile(loader.files.path(earlier)):
            circle = ", which starts from ".join(each.name for each in (*named_by[place + 1 :], path))
            raise BadInput(
                f"Presets cannot start from each other in a circle: {earlier.name} starts from {circle}. "
                f"Take the preset line out of {named_by[-1].name}."
            )
    if len(named_by) >= MAX_CHAIN:
        raise BadInput(f"At most {MAX_CHAIN} preset files may start from one another.")
    with located(name):
        under = None if "rules" in game.rules else content.pop("rules", None)
        parts = [content, *(with_normalised_keys(part) if isinstance(part, dict) else part for part in as_list(under))]
        if not any(parts):
            raise BadInput("It holds no rules. Write one on each line, as in: equal = true")
        starts = [part.pop("preset") for part in parts if isinstance(part, dict) and "preset" in part]
        if len(starts) > 1 or not all(isinstance(start, str) for start in starts):
            raise BadInput('A file starts from one preset, whose name is in quotes, as in: preset = "base.toml"')
        inherited = read_preset(game, next(iter(starts), None), loader, (*named_by, path))
        tables, own = [part for part in parts if isinstance(part, dict)], SIZES.keys() - game.rules.keys()
        sizes = [(key, part.pop(key)) for part in tables for key in SIZES if key in own and key in part]
        return inherited | read_options("option", SIZES, sizes) | read_rules(game, parts, loader, path.parent)


def _is_file(given: object) -> bool:
    return isinstance(given, Path) or normalised(given).endswith(".toml")


def make_config(
    game: Game, players: int, decks: int | None, rules: dict[str, Value], loader: RuleFileLoader | None = None
) -> TableConfig:
    """Return the table config, with the default for every rule not given. Raise BadInput if it cannot be played.

    Without a `loader` no rule file is run, so a config that names any only describes its table.
    """
    if not game.fewest_players <= players <= game.most_players:
        counts = " to ".join(map(str, sorted({game.fewest_players, game.most_players})))
        raise BadInput(f"{game.name} is for {counts} players, not {players}. Set --players.")
    every_rule = {name: rules.get(name, option.default) for name, option in game.rules.items()}
    game.check_rules(every_rule)
    config, files = game.settle(players, decks, every_rule), load_rule_files(game, rules, loader) if loader else ()
    if files:
        config = replace(config, rules={**config.rules, **parameters_of(files, rules)}, custom=CustomRules(files))
    given = {name: value for name, value in rules.items() if name in game.rules}
    return replace(config, rule_notes=tuple(game.side_effects(given)))


def size_in(game: Game, preset: Mapping[str, Value], name: str) -> int | None:
    """Return the `players` or the `decks` that a preset's file gives, or None."""
    return int(preset[name]) if name in preset and name not in game.rules else None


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


def read_config(
    game: Game, players: object, decks: object, rules: object, preset: object, named: int = 0
) -> TableConfig:
    """Return the table config for these options, as the user gave them, with so many `named` strategies."""
    loader = RuleFileLoader()
    chosen = read_preset(game, preset, loader) | read_rules(game, rules, loader)
    players = size_in(game, chosen, "players") or usual_players(game, named) if players is None else players
    count = size_in(game, chosen, "decks") if decks is None else DECKS.read("decks", decks)
    return make_config(game, PLAYERS.read("players", players), count, chosen, loader)


def changed_rules(game: Game, config: TableConfig) -> dict[str, Value]:
    """Return the rules that differ from the published game's at this table."""
    options = {**game.rules, **(config.custom.options if config.custom else {})}
    published = {name: option.default for name, option in options.items()}
    open_ended = {name: None for name, default in published.items() if default is None}
    published |= {
        name: game.settle(config.players, config.decks, {**config.rules, **open_ended}).rules[name]
        for name in open_ended
    }
    return {name: value for name, value in config.rules.items() if value != published[name]}
