"""Reading a study file: many experiments, with defaults for all."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from simulator.errors import BadInput, located, quoted, unknown
from simulator.experiments.experiment import GameExperiment
from simulator.experiments.options import Options, known_options
from simulator.experiments.setup import Sources
from simulator.inputs.files import read_toml, tidy_table
from simulator.inputs.options import read_seed
from simulator.inputs.text import read_pairs, tidy, with_article

MAX_EXPERIMENTS = 1_000
MAX_NAME = 300

_MEANT_FOR_THE_COMMAND_LINE = ("out", "no_save", "json", "scheduler", "workers")


Kinds = Mapping[str, type[GameExperiment]]


@dataclass(frozen=True)
class Study:
    title: str
    experiments: dict[str, GameExperiment]
    workers: object


def read_study(path: Path, overrides: Mapping[str, Any], kinds: Kinds) -> Study:
    """Check the whole file. `overrides` are options of the command line, which hold for every experiment."""
    document = read_toml(path)
    keys = ["command", *dict.fromkeys(key for kind in kinds.values() for key in kind.study_keys())]
    with located(str(path)):
        defaults = _known_keys(document, ["title", "experiment", "workers", *keys])
        title, workers = _read_name("title", defaults.pop("title", path.stem)), defaults.pop("workers", None)
        tables = _experiment_tables(defaults.pop("experiment", []))
        defaults["seed"] = read_seed(defaults.get("seed"))
        experiments: dict[str, GameExperiment] = {}
        unused = set(defaults) - {"command"}
        for number, table in enumerate(tables, 1):
            name = next((value for key, value in table.items() if tidy(key) == "name"), f"experiment-{number}")
            with located(f"experiment {number}, {quoted(name)}"):
                name = _read_name("name", name)
                if any(name.casefold() == other.casefold() for other in experiments):
                    raise BadInput("Another experiment has this name. Give each its own.")
                own = _known_keys(table, ["name", *keys])
                kind = _kind_of(defaults | own, kinds)
                useful = kind.study_keys(Options(defaults | own))
                unused -= {*useful}
                options = _with_defaults(own, defaults, kind, useful)
                experiments[name] = kind(Options(options | dict(overrides)), Sources(path.absolute().parent))
        if unused:
            raise BadInput(f"{min(unused)} has no effect on any experiment. Leave it out.")
    return Study(title, experiments, workers)


def _known_keys(table: Mapping[str, Any], known: list[str]) -> dict[str, Any]:
    tidied = tidy_table(table)
    for key in tidied:
        if key in _MEANT_FOR_THE_COMMAND_LINE and key not in known:
            raise BadInput(f"{key} cannot be set here. Give --{key.replace('_', '-')} to batch instead.")
    return known_options("key", tidied, known)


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


def _kind_of(options: Mapping[str, Any], kinds: Kinds) -> type[GameExperiment]:
    for key, example in (("command", f"one of {', '.join(kinds)}"), ("game", "such as shiesta")):
        if key not in options:
            raise BadInput(f"It needs a {key}: {example}.")
    if (command := tidy(options["command"])) not in kinds:
        raise unknown("command", command, kinds)
    return kinds[command]


def _with_defaults(
    own: dict[str, Any], defaults: Mapping[str, Any], kind: type[GameExperiment], useful: list[str]
) -> dict[str, Any]:
    """An experiment's options. It takes those defaults that its command has a use for, and rules one by one."""
    for key in sorted(own.keys() - {"name", "command", *kind.study_keys()}):
        if own[key] is not False:
            command = with_article(kind.command)
            raise BadInput(f"{key} has no effect in {command}. Choose another command, or leave it out.")
    options = {key: value for key, value in defaults.items() if key in useful} | own
    axes = {name for name, _ in read_pairs("axis", options.get("vary"), "equal=1,0")}
    if "rules" in defaults:
        shared, mine = (read_pairs("rule", source.get("rules"), "equal=true") for source in (defaults, own))
        inherited = [(key, value) for key, value in shared if key not in axes and key not in dict(mine)]
        options["rules"] = [{key: value} for key, value in (*inherited, *mine)]
    return {key: value for key, value in options.items() if key in own or key not in axes}
