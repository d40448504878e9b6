"""Declaring a command and its options, and finding a command by its name.

The options are the fields of one dataclass. The Python function, the command line, study files and the stored set-up
are all made from it.
"""

import dataclasses
import enum
import functools
import importlib.util
import inspect
import textwrap
import typing
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from types import ModuleType
from typing import Any, Generic, ParamSpec, Self, TypeVar, overload

from simulator.commands import COMMAND_NAMES
from simulator.errors import BadInput, quoted, unknown
from simulator.inputs.options import Flag
from simulator.inputs.text import as_list

Given = TypeVar("Given")
Checked = TypeVar("Checked")
Arguments = ParamSpec("Arguments")
OptionsT = TypeVar("OptionsT", bound="Options")
ResultT = TypeVar("ResultT")

_RETURNS = "\n\nReturns:"


class Scope(enum.IntEnum):
    """What an option affects, which decides where it is stored. `--help` lists options in this order."""

    SUBJECT = enum.auto()  # names the game, file or folder that the command works on
    SETUP = enum.auto()  # changes the result: it is stored in `setup`, and a study file may give it
    LOCAL = enum.auto()  # changes no result, but is stored beside the set-up, and a study file may give it
    EXECUTION = enum.auto()  # says where games are played, and is never stored
    OUTPUT = enum.auto()  # says where the result goes


def _unchanged(name: str, given: object) -> object:
    return list(given) if isinstance(given, Iterator) else given  # an iterator could be read only once


@dataclass(eq=False)
class CommandOption(Generic[Given, Checked]):
    """A field of an options class. It is assigned what the user gave, and then holds the checked value.

    Attributes:
        metavar: What stands for the value in `--help`. A switch, which takes no value, has none.
        help: The text for `--help` and for the function's docstring.
        check: Takes the option's name and the given value. Returns the checked value, or raises BadInput.
        default: The value when nothing or None is given. MISSING makes the option required.
        flags: Its spellings on the command line, if not `--its-name`. An empty tuple leaves it to Python.
        is_argument: Whether the command line takes it by position.
        is_repeatable: Whether the command line takes it more than once.
        alias: A second keyword for it, whose values are added to the first's.
    """

    metavar: str
    help: str
    check: Callable[[str, Any], Any] = _unchanged
    default: Any = None
    scope: Scope = Scope.SETUP
    flags: tuple[str, ...] | None = None
    is_argument: bool = False
    is_repeatable: bool = False
    alias: str | None = None

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    @property
    def spellings(self) -> tuple[str, ...]:
        """Its flags on the command line, the long one last."""
        return self.flags or (f"--{self.name.replace('_', '-')}",)

    @overload
    def __get__(self, options: None, owner: type) -> Given: ...
    @overload
    def __get__(self, options: object, owner: type) -> Checked: ...
    def __get__(self, options: object, owner: type) -> Any:
        return self.default if options is None else vars(options)[self.name]

    def __set__(self, options: object, given: Given) -> None:
        is_absent = given is None and self.default is not dataclasses.MISSING
        vars(options)[self.name] = self.default if is_absent else self.check(self.name, given)


def option(metavar: str, help: str, check: Callable[[str, Any], Any] = _unchanged, **details: Any) -> Any:
    """Declare an option that takes a value. The details are attributes of CommandOption."""
    return CommandOption(metavar, help, check, **details)


def switch(help: str, **details: Any) -> Any:
    """Declare an option that is off unless it is given."""
    return CommandOption("", help, Flag(default=False).read, default=False, **details)


def argument(metavar: str, help: str, is_required: bool = True) -> Any:
    """Declare what the command works on, which the command line takes by position."""
    default = dataclasses.MISSING if is_required else None
    return CommandOption(metavar, help, default=default, scope=Scope.SUBJECT, is_argument=True)


def reworded(owner: type, name: str, help: str, **details: Any) -> Any:
    """Declare an inherited option again, with this command's own help."""
    return dataclasses.replace(inspect.getattr_static(owner, name), help=help, **details)


@dataclass
class Options:
    """The base of every options class. `given` holds the options that the user gave, as they gave them."""

    def __post_init__(self) -> None:
        self.given: dict[str, Any] = {}

    @classmethod
    def declared(cls, *scopes: Scope) -> dict[str, CommandOption[Any, Any]]:
        """Return the options of these scopes by name, or all of them, in the order of the signature."""
        fields = sorted(dataclasses.fields(cls), key=lambda field: field.kw_only is True)
        options = {field.name: inspect.getattr_static(cls, field.name) for field in fields}
        return {name: each for name, each in options.items() if not scopes or each.scope in scopes}

    @classmethod
    def read(cls, *arguments: Any, **keywords: Any) -> Self:
        """Check the arguments of a call, or raise BadInput."""
        declared = cls.declared()
        aliased = {name: keywords.pop(each.alias) for name, each in declared.items() if each.alias in keywords}
        for name in keywords:
            if name not in declared:
                raise unknown("option", name, [key for key, each in declared.items() if not each.is_argument])
        given = dict(inspect.signature(cls).bind(*arguments, **keywords).arguments)
        for name, more in aliased.items():
            given[name] = as_list(given[name]) + as_list(more) if given.get(name) is not None else more
        options = cls(**given)
        options.given = {name: value for name, value in given.items() if value is not None}
        return options

    @classmethod
    def flag(cls, name: str) -> str:
        """Return an option's long spelling on the command line."""
        return cls.declared()[name].spellings[-1]

    def values(self, *scopes: Scope) -> dict[str, Any]:
        """Return the checked values of these scopes by name, without those that are left at their defaults."""
        declared = self.declared(*scopes).items()
        return {name: getattr(self, name) for name, each in declared if _differs(getattr(self, name), each.default)}


def _differs(value: object, default: object) -> bool:
    return type(value) is not type(default) or value != default  # an array cannot be compared with None by !=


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
    lines = (f"{name}: {each.help.replace('Repeatable', 'One value, or a list')}" for name, each in by_scope)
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
