"""Reading a study file: many experiments, with defaults for all."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from simulator.commands import COMMAND_NAMES
from simulator.commands.common.command import Scope, find_command
from simulator.commands.common.experiment import experiment_class
from simulator.commands.common.grid import GridExperiment
from simulator.commands.common.options import GridOptions
from simulator.commands.common.setup import Sources
from simulator.errors import BadInput, located, quoted, unknown
from simulator.games.registry import game_names
from simulator.inputs.files import read_toml, with_normalised_keys
from simulator.inputs.options import read_seed
from simulator.inputs.text import normalised, read_pairs, with_article

MAX_EXPERIMENTS = 1_000
MAX_NAME = 300

_MEANT_FOR_THE_COMMAND_LINE = ("out", "no_save", "json", "scheduler", "workers")
_ALIASES = {"experiments": "experiment"} | {
    each.alias: name for name, each in GridOptions.declared().items() if each.alias
}


@dataclass(frozen=True)
class Study:
    """A checked study file. `workers` is its value for --workers, not yet checked."""

    title: str
    experiments: dict[str, GridExperiment[Any]]
    workers: object


def read_study(path: Path, overrides: Mapping[str, Any]) -> Study:
    """Check the whole file. `overrides` are options of the command line, which hold for every experiment."""
    document, commands = read_toml(path), _commands()
    keys = ["command", *dict.fromkeys(key for each in commands.values() for key in _keys_of(each))]
    with located(str(path)):
        defaults = _known_keys(document, ["title", "experiment", "workers", *keys])
        title, workers = _read_name("title", defaults.pop("title", path.stem)), defaults.pop("workers", None)
        tables = _experiment_tables(defaults.pop("experiment", []))
        defaults["seed"] = read_seed(defaults.get("seed"))
        experiments: dict[str, GridExperiment[Any]] = {}
        unused = set(defaults) - {"command"}
        for number, table in enumerate(tables, 1):
            name = next((value for key, value in table.items() if normalised(key) == "name"), f"experiment-{number}")
            with located(f"experiment {number}, {quoted(name)}"):
                name = _read_name("name", name)
                if any(name.casefold() == other.casefold() for other in experiments):
                    raise BadInput("Another experiment has this name. Give each its own.")
                own = _known_keys(table, ["name", *keys])
                command = _command_of(defaults | own, commands)
                options_class, ignored = commands[command], commands[command].ignored_defaults(defaults | own)
                useful = {key: defaults[key] for key in _keys_of(options_class) if key in defaults.keys() - ignored}
                unused -= useful.keys()
                given = _with_defaults(_own_options(own, command, _keys_of(options_class)), useful) | dict(overrides)
                make: Any = experiment_class(command)
                experiments[name] = make(options_class.read(**given), Sources(path.absolute().parent))
        if unused:
            raise BadInput(f"{min(unused)} has no effect on any experiment. Leave it out.")
    return Study(title, experiments, workers)


def _commands() -> dict[str, type[GridOptions]]:
    """Return the options class of each command that may stand in a study."""
    classes = {name: find_command(name).options_class for name in COMMAND_NAMES}
    return {name: each for name, each in classes.items() if issubclass(each, GridOptions)}


def _keys_of(options_class: type[GridOptions]) -> list[str]:
    return list(options_class.declared(Scope.SUBJECT, Scope.SETUP, Scope.LOCAL))


def _known_keys(table: Mapping[str, Any], known: list[str]) -> dict[str, Any]:
    """Return a TOML table with its keys under their usual names, or raise BadInput for one that is not known."""
    values: dict[str, Any] = {}
    for key, value in with_normalised_keys(table).items():
        name = _ALIASES.get(key, key)
        if key in _MEANT_FOR_THE_COMMAND_LINE and key not in known:
            raise BadInput(f"{key} cannot be set here. Give --{key.replace('_', '-')} to batch instead.")
        if name not in known:
            raise unknown("key", key, known)
        if name in values:
            raise BadInput(f"The key {name} is given in two spellings. Use one.")
        values[name] = value
    return values


def _experiment_tables(given: object) -> list[dict[str, Any]]:
    tables = [given] if isinstance(given, dict) else given
    if not isinstance(tables, list) or not tables or not all(isinstance(table, dict) for table in tables):
        raise BadInput("It has no experiment. Start each one with the line [[experiment]].")
    if len(tables) > MAX_EXPERIMENTS:
        raise BadInput(f"It has {len(tables):,} experiments, and the limit is {MAX_EXPERIMENTS:,}.")
    return tables


def _read_name(key: str, given: object) -> str:
    name = "" if isinstance(given, list | dict) else " ".join(str(given).split())
    if not 0 < len(name) <= MAX_NAME or re.search(r"[\x00-\x1f\x7f-\x9f]", name):
        raise BadInput(f"{key} cannot be {quoted(given)}: it must be text of 1 to {MAX_NAME} printable characters.")
    return name


def _command_of(values: Mapping[str, Any], commands: Mapping[str, object]) -> str:
    for key, example in (("command", f"one of {', '.join(commands)}"), ("game", f"one of {', '.join(game_names())}")):
        if key not in values:
            raise BadInput(f"It needs a {key}: {example}.")
    if (command := normalised(values["command"])) not in commands:
        raise unknown("command", command, commands)
    return command


def _own_options(table: Mapping[str, Any], command: str, keys: list[str]) -> dict[str, Any]:
    """Return the options in an experiment's table. One that its command lacks may be there only as false."""
    for key in sorted(table.keys() - {"name", "command", *keys}):
        if table[key] is not False:
            raise BadInput(f"{key} has no effect in {with_article(command)}. Choose another command, or leave it out.")
    return {key: value for key, value in table.items() if key in keys}


def _with_defaults(own: dict[str, Any], defaults: dict[str, Any]) -> dict[str, Any]:
    """Return an experiment's options with the defaults added. Rules merge one by one, and an axis overrides both."""
    options = defaults | own
    axes = {name for name, _ in read_pairs("axis", options.get("vary"), "equal=1,0")}
    if "rules" in defaults:
        shared, mine = (read_pairs("rule", source.get("rules"), "equal=true") for source in (defaults, own))
        inherited = [(key, value) for key, value in shared if key not in axes and key not in dict(mine)]
        options["rules"] = [{key: value} for key, value in (*inherited, *mine)]
    return {key: value for key, value in options.items() if key in own or key not in axes}
