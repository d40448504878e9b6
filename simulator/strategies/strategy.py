"""A strategy: a Python function for each decision of a game, and their parameters."""

import enum
import inspect
import math
import numbers
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from simulator.errors import BadInput, quoted
from simulator.inputs.options import Choice, Flag, Option, Real, Whole
from simulator.kernel.match import MAX_PARAMETERS, MEMORY_SIZE
from simulator.kernel.states import allocate_memory

# Parameters travel as doubles, which hold every whole number up to here.
_LARGEST = 10**15

OBSERVE = "observe"
MEMORY = Whole(low=1, high=65_536, default=MEMORY_SIZE)


def between(low: float, high: float, *, default: float, meaning: str = "", tunable: bool = True) -> Any:
    """Declare a numeric parameter of a strategy, as the default of an argument.

    Args:
        low: The least value allowed.
        high: The greatest value allowed.
        default: The value when a SPEC gives none.
        meaning: A line that describes the parameter in listings.
        tunable: Whether `tune` searches it.

    Returns:
        The declaration, typed `Any` so that it fits the argument's annotation. The parameter is a whole number if
        `low`, `high` and `default` all are.
    """
    if not -_LARGEST <= low <= default <= high <= _LARGEST:
        raise BadInput(f"between({low}, {high}, default={default}) needs low <= default <= high, within 10^15 of 0.")
    if all(isinstance(number, numbers.Integral) for number in (low, high, default)):
        return Whole(low=int(low), high=int(high), default=int(default), meaning=meaning, tunable=tunable)
    return Real(low=float(low), high=float(high), default=float(default), meaning=meaning, tunable=tunable)


@dataclass(frozen=True)
class Decision:
    """A question that a game puts to a strategy.

    Attributes:
        name: The keyword by which `@strategy` takes its function.
        view: The class of what the strategy is shown.
        answer: The class of what it returns: `int`, or a struct of whole numbers.
        wanted: The form of an answer in words, for error messages.
        legal: Returns, in words, what a view allows.
        show: Returns an answer in words.
    """

    name: str
    view: type
    answer: type
    wanted: str
    legal: Callable[[Any], str]
    show: Callable[[Any], str] = repr


@dataclass(frozen=True, eq=False)
class Strategy:
    """The functions that play one game. `@strategy` makes one.

    Attributes:
        game: The name of the game.
        functions: A function for each decision, by the decision's name. The first is the main one.
        name: Its name, by default that of the main function.
        parameters: The parameters that the functions declare, by name.
        observe: The function that is told each event, if any.
        memory: The length of `view.memory`.
        bots: The objects behind the functions, if it was made of a class, an instance or a method.
    """

    game: str
    functions: Mapping[str, Callable[..., Any]]
    name: str = ""
    parameters: Mapping[str, Option] = field(init=False, repr=False)
    observe: Callable[..., Any] | None = field(default=None, kw_only=True, repr=False)
    memory: int = field(default=MEMORY_SIZE, kw_only=True, repr=False)
    bots: Any = field(default=None, kw_only=True, repr=False)

    def __post_init__(self) -> None:
        if not self.functions:
            raise BadInput("A strategy needs a function for its game's first decision.")
        for function in self.all_functions.values():
            if not inspect.isfunction(function):
                raise BadInput(f"A strategy is made of plain functions, but {quoted(function)} is not one.")
        object.__setattr__(self, "name", self.name or self.main.__name__)
        object.__setattr__(self, "memory", MEMORY.read("memory", self.memory))
        object.__setattr__(self, "parameters", _parameters_of_strategy(self.all_functions))

    @property
    def main(self) -> Callable[..., Any]:
        """The function that makes the game's first decision."""
        return next(iter(self.functions.values()))

    @property
    def all_functions(self) -> dict[str, Callable[..., Any]]:
        """The functions of the decisions, and the observer if there is one."""
        return {**self.functions, **({OBSERVE: self.observe} if self.observe else {})}

    @cached_property
    def description(self) -> str:
        """The main function's docstring."""
        return inspect.getdoc(self.main) or ""

    def data_for(self, conditions: Any, values: Mapping[str, Any]) -> Any:
        """Return an array, such as a model's weights, whose address the strategy's views then give, or None.

        Args:
            conditions: The table config.
            values: The value of each parameter, by name.
        """
        return None

    def notes_for(self, conditions: Any, values: Mapping[str, Any]) -> Sequence[str]:
        """Return notices for the user about playing at the table `conditions` with these parameter `values`."""
        return ()

    def __call__(self, view: Any, **parameters: Any) -> Any:
        """Return the main decision's answer for `view`, in plain Python. `parameters` replace the defaults."""
        return self.decide(next(iter(self.functions)), view, **parameters)

    def decide(self, decision: str, view: Any, **parameters: Any) -> Any:
        """Return the answer to the named `decision` for `view`, in plain Python. `parameters` replace the defaults."""
        if self.memory > MEMORY_SIZE and len(view.memory) < self.memory and not hasattr(view._state, "in_play"):
            allocate_memory(view._state, self.memory)
            view._state.match.seats[view.seat].agent.memory_size = self.memory
        if not parameters:
            return self.functions[decision](view, *self._defaults[decision])
        given = {
            key: self.parameters[key].read(key, getattr(value, "name", value)) for key, value in parameters.items()
        }
        return self.functions[decision](view, *self.arguments(decision, given))

    @cached_property
    def _defaults(self) -> dict[str, list[Any]]:
        return {decision: self.arguments(decision, {}) for decision in self.functions}

    def arguments(self, decision: str, given: Mapping[str, Any]) -> list[Any]:
        """Return the values that the `decision`'s function gets after the view: those `given`, or else the defaults."""
        options = {name: self.parameters[name] for name in parameter_names(decision, self.all_functions[decision])}
        return [
            option.compiled_type(option.encode(given.get(name, option.default))) for name, option in options.items()
        ]


def leading_arguments(decision: str) -> tuple[str, ...]:
    """Return the names of the arguments that a decision's function gets before its parameters."""
    return ("view", "event") if decision == OBSERVE else ("view",)


def parameter_names(decision: str, function: Callable[..., Any]) -> list[str]:
    """Return the names of a function's parameters, as they are typed in a SPEC."""
    code = function.__code__
    return [name.lower() for name in code.co_varnames[len(leading_arguments(decision)) : code.co_argcount]]


def can_be_parameter(default: object) -> bool:
    """Return whether an argument with this default declares a parameter."""
    return isinstance(default, Option) or (isinstance(default, int | float) and abs(default) <= _LARGEST)


def _parameters_of_strategy(functions: Mapping[str, Callable[..., Any]]) -> dict[str, Option]:
    for decision, function in functions.items():
        parameters = _arguments_of(function)
        is_plain = all(each.kind <= each.POSITIONAL_OR_KEYWORD for each in parameters)
        if len(parameters) < len(leading_arguments(decision)) or not is_plain:
            first = "a view, an event" if decision == OBSERVE else "a view"
            raise BadInput(f"{function.__name__} must take {first} and then plain parameters, with no * or **.")
    options = declared_parameters([(each, len(leading_arguments(name))) for name, each in functions.items()])
    if len(options) > MAX_PARAMETERS:
        raise BadInput(f"A strategy may have {MAX_PARAMETERS} parameters, but this has {len(options)}.")
    return options


def declared_parameters(
    functions: Sequence[tuple[Callable[..., Any], int]], convert: Callable[[Any], Any] = lambda default: default
) -> dict[str, Option]:
    """Return the parameters by name. One function declares each by its default, and others may take it by name.

    Args:
        functions: Each function, with the number of arguments that it takes before its parameters.
        convert: Returns the default that is to be read in place of a given one.
    """
    parameters = [each for function, leading in functions for each in _arguments_of(function)[leading:]]
    options: dict[str, Option] = {}
    for parameter in parameters:
        if parameter.default is not parameter.empty:
            option = option_for(parameter.replace(default=convert(parameter.default)))
            if options.setdefault(parameter.name.lower(), option) != option:
                raise BadInput(f"The parameter {parameter.name} has two different defaults. Declare it once.")
    for name in (parameter.name.lower() for parameter in parameters):
        if name not in options:
            raise BadInput(f"The parameter {name} needs a default, such as {name}=between(0, 10, default=5).")
    return options


def _arguments_of(function: Callable[..., Any]) -> list[inspect.Parameter]:
    return list(inspect.signature(function, follow_wrapped=False).parameters.values())


def option_for(parameter: inspect.Parameter) -> Option:
    """Return the option that an argument declares by its default and its annotation."""
    name, default = parameter.name, parameter.default
    if type(default) is int and parameter.annotation in (float, "float"):
        default = float(default)
    if isinstance(default, Option):
        return default
    if isinstance(default, bool):
        return Flag(default=default)
    if isinstance(default, enum.IntEnum):
        return Choice(default=default.name.lower(), words={each.name.lower(): int(each) for each in type(default)})
    if isinstance(default, int | float) and math.isfinite(default):
        return between(-_LARGEST, _LARGEST, default=default, tunable=False)
    raise BadInput(
        f"The default of {name} is {quoted(default)}. It must be between(...), a number, a bool or an IntEnum member."
    )
