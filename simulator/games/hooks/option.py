"""The option `custom`, which names a table's rule files, and the loading of all that one set-up names."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from simulator.errors import BadInput
from simulator.games.hooks.declaration import Hooks
from simulator.games.hooks.rule_file import RuleFile, load_rule_file, stem_of
from simulator.inputs.files import UserFiles, path_of
from simulator.inputs.options import Option, Value
from simulator.inputs.text import as_list, normalised
from simulator.kernel.match import MAX_RULE_FILES, MAX_RULE_PARAMETERS

CUSTOM, NONE = "custom", "none"

_SEPARATOR = re.compile(r"(?<=\.py)\s*[+,]\s*", re.I)  # a folder's name may hold a +


@dataclass(frozen=True, kw_only=True)
class RuleFilesOption(Option):
    """An option whose value is any number of rule files: their names in the order given, joined by +."""

    default: Any = NONE
    meaning: str = "Rules of your own, in Python. `cardsim new rule GAME FILE.py` writes one."

    @property
    def allowed(self) -> str:
        return "FILE.py, several joined by +, or none"

    def parse(self, given: object) -> Value | None:
        names = [name for part in as_list(given) for name in _SEPARATOR.split(str(part).strip())]
        if [*map(normalised, names)] in ([], [NONE]):
            return NONE
        are_files = all(Path(name).suffix.lower() == ".py" for name in names)
        return "+".join(Path(name).as_posix() for name in names) if are_files else None


def names_in_value(value: Value) -> list[str]:
    """Return the files that a checked value of `custom` names."""
    return [] if value == NONE else _SEPARATOR.split(str(value))


def seen_from(folder: Path, value: Value) -> str:
    """Return a value of `custom` that stands in a file in `folder`, with each name made relative as the folder is."""
    names = (name if path_of(name).is_absolute() else (folder / name).as_posix() for name in names_in_value(value))
    return "+".join(names) or NONE


class RuleFileLoader:
    """Loads each rule file of one set-up once.

    Attributes:
        files: Where they are read from.
        options: The parameters of all that have been loaded, by their names as rules.
    """

    def __init__(self, files: UserFiles | None = None) -> None:
        self.files = files or UserFiles()
        self.options: dict[str, Option] = {}
        self._loaded: dict[str, RuleFile] = {}

    def load(self, hooks: Hooks, names: list[str]) -> tuple[RuleFile, ...]:
        """Return the files of these names, which make up one table's rules."""
        for name in names:
            if name not in self._loaded:
                self._loaded[name] = load_rule_file(hooks, name, self.files)
                self.options |= self._loaded[name].options
        files = tuple(self._loaded[name] for name in names)
        if (count := sum(len(each.parameters) for each in files)) > MAX_RULE_PARAMETERS:
            raise BadInput(f"A table's rule files may have {MAX_RULE_PARAMETERS} parameters, but these have {count}.")
        return files

    def refuse_unknown_parameter(self, key: str) -> None:
        """Raise BadInput if `key` has the form STEM.KEY, and no rule file with that stem has been loaded."""
        stem = key.rpartition(".")[0]
        if stem and not stem.isdecimal() and stem not in map(stem_of, self._loaded):
            raise BadInput(f"{key} would be a parameter of {stem}.py, but {CUSTOM} does not name that file.")


def check_names(names: list[str], taken: Collection[str]) -> None:
    """Raise BadInput unless the stems of a table's rule files differ from each other and from the names `taken`."""
    if len(names) > MAX_RULE_FILES:
        raise BadInput(f"{CUSTOM} names {len(names)} files, and the limit is {MAX_RULE_FILES}.")
    stems = [stem_of(name) for name in names]
    for name, stem in zip(names, stems, strict=True):
        if stem in taken or stem.isdecimal():
            what = "a number" if stem.isdecimal() else "the name of an option"
            raise BadInput(
                f"A rule file cannot be called {Path(name).name}, since {stem} is {what}. "
                f"Rename it, as in my_{Path(name).name}."
            )
        if stems.count(stem) > 1:
            raise BadInput(f"{CUSTOM} names two files called {Path(name).name}. Give it once, or rename one.")


def parameters_of(files: Collection[RuleFile], given: Mapping[str, Value]) -> dict[str, Value]:
    """Return the value of each parameter of these files, by its name as a rule: the one `given`, or its default."""
    return {
        key: option.read(key, given[key]) if key in given else option.default
        for file in files
        for key, option in file.options.items()
    }
