"""Declaring a command, and finding one by its name."""

import functools
import importlib.util
import inspect
import textwrap
import typing
from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType
from typing import Any, ParamSpec, TypeVar

from simulator.commands import COMMAND_NAMES
from simulator.commands.common.declaring import Options
from simulator.errors import BadInput, quoted

Arguments = ParamSpec("Arguments")
OptionsT = TypeVar("OptionsT", bound=Options)
ResultT = TypeVar("ResultT")

_RETURNS = "\n\nReturns:"


@dataclass(frozen=True)
class Command:
    """One command. `place` orders the list in `--help`, and `example` ends the command's own help."""

    function: Callable[..., Any]
    options_class: type[Options]
    result_class: type
    description: str
    place: int
    example: str


_commands: dict[str, Command] = {}


def command(
    options_class: Callable[Arguments, OptionsT], *, place: int, example: str
) -> Callable[[Callable[[OptionsT], ResultT]], Callable[Arguments, ResultT]]:
    """Make a command of a function that takes checked options. Its callers give the options' fields as arguments."""
    declared = typing.cast(type[OptionsT], options_class)

    def register(body: Callable[[OptionsT], ResultT]) -> Callable[Arguments, ResultT]:
        @functools.wraps(body)
        def function(*arguments: Any, **keywords: Any) -> ResultT:
            return body(declared.read(*arguments, **keywords))

        result_class = body.__annotations__["return"]
        description, heading, returned = inspect.cleandoc(body.__doc__ or "").partition(_RETURNS)
        function.__signature__ = _signature(declared, result_class)  # type: ignore[attr-defined]
        function.__doc__ = f"{description}\n\n{_arguments_section(declared)}{heading}{returned}"
        _commands[body.__name__] = Command(function, declared, result_class, description, place, example)
        return function

    return register


def _signature(options_class: type[Options], result_class: type) -> inspect.Signature:
    """Return the signature that `help` and notebooks show, in which each option has the type that may be given."""
    parameters = [
        each.replace(annotation=typing.get_args(each.annotation)[0])
        for each in inspect.signature(options_class).parameters.values()
    ]
    aliases = inspect.Parameter("aliases", inspect.Parameter.VAR_KEYWORD)
    return inspect.Signature([*parameters, aliases], return_annotation=result_class)


def _arguments_section(options_class: type[Options]) -> str:
    by_scope = sorted(options_class.declared().items(), key=lambda item: item[1].scope)
    lines = (f"{name}: {each.help.replace('Repeatable', 'One or a list')}" for name, each in by_scope)
    return "Args:\n" + textwrap.indent("\n".join(lines), "    ")


def find_command(name: object) -> Command:
    """Return the command of this name, or raise BadInput. Its module is imported on first use."""
    if not isinstance(name, str) or name not in COMMAND_NAMES:
        raise BadInput(f"This is the result of a {quoted(name)}, which this version of cardsim does not have.")
    importlib.import_module(f"simulator.commands.{name}")
    return _commands[name]


def command_module(name: object, part: str) -> ModuleType | None:
    """Return a command's module `experiment` or `plots`, or None if it has none."""
    home = importlib.import_module(find_command(name).function.__module__)
    is_there = hasattr(home, "__path__") and importlib.util.find_spec(f".{part}", home.__name__)
    return importlib.import_module(f".{part}", home.__name__) if is_there else None
