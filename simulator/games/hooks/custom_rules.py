"""The rule files of one table: writing them into a state, putting them into words, and running them as Python."""

import ctypes
import numbers
import traceback
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from simulator.errors import quoted
from simulator.games.hooks.declaration import Hook, Hooks
from simulator.games.hooks.rule_file import RuleFile
from simulator.games.hooks.user_rules import UserRules
from simulator.inputs.options import Option
from simulator.inputs.text import format_value
from simulator.jit.cache import digest_of
from simulator.kernel.bits import bit
from simulator.kernel.hooks import HookCall, HookFailed
from simulator.strategies.syntax import source_line


@dataclass(frozen=True)
class HookFunction:
    """One file's function for one hook.

    Attributes:
        file: The rule file.
        place: That file's position among the table's.
        function: The user's function.
        parameters: For each of its parameters, the position of the value in the state, and its class.
    """

    file: RuleFile
    place: int
    function: Callable[..., Any]
    parameters: list[tuple[int, type]]


@dataclass(frozen=True)
class CustomRules(UserRules):
    """A table's rule files, in the order in which they apply."""

    files: tuple[RuleFile, ...]

    @property
    def hooks(self) -> Hooks:
        """The hooks of their game."""
        return self.files[0].hooks

    @property
    def name(self) -> str:
        """The value of the option `custom`."""
        return "+".join(file.name for file in self.files)

    @cached_property
    def digest(self) -> str:
        return digest_of(self.hooks.game, [file.texts for file in self.files])

    @cached_property
    def options(self) -> dict[str, Option]:
        """The files' parameters by their names as rules, in the order of their values in the state."""
        return {key: option for file in self.files for key, option in file.options.items()}

    @cached_property
    def functions(self) -> dict[int, list[HookFunction]]:
        """The functions of each hook that some file has, by the hook's position among the game's."""
        found = {place: list(self._functions_for(hook)) for place, hook in enumerate(self.hooks.points)}
        return {place: functions for place, functions in found.items() if functions}

    def functions_at(self, hook: int | None = None) -> list[Callable[..., Any]]:
        return [each.function for place, all_ in self.functions.items() if hook in (None, place) for each in all_]

    def _functions_for(self, hook: Hook) -> Iterator[HookFunction]:
        start = 0
        for place, file in enumerate(self.files):
            if function := file.functions.get(hook.name):
                code, declared = function.__code__, list(file.parameters)
                names = map(str.lower, code.co_varnames[1 + len(hook.arguments) : code.co_argcount])
                parameters = [(start + declared.index(name), file.parameters[name].compiled_type) for name in names]
                yield HookFunction(file, place, function, parameters)
            start += len(file.parameters)

    def lay_out(self, state: Any, rules: Mapping[str, Any]) -> None:
        """Write the files into a fresh state, with the values that `rules` gives their parameters."""
        custom = state.match.custom
        custom.files, custom.key, custom.hooks = len(self.files), self._key, sum(map(bit, self.functions))
        custom.parameters[: len(self.options)] = [option.encode(rules[key]) for key, option in self.options.items()]

    def in_words(self, rules: Mapping[str, Any]) -> list[str]:
        """Return a line for each file: its name, the values that `rules` gives its parameters, and its docstring."""
        lines = []
        for file in self.files:
            values = [
                f"{key}={format_value(rules[rule])}" for key, rule in zip(file.parameters, file.options, strict=True)
            ]
            name = f"{file.name}, with {', '.join(values)}" if values else file.name
            lines.append(f"{name}: {file.description or 'It has no docstring, so only its code says what it does.'}")
        return lines

    def call(self, call: HookCall, table: Any = None) -> int:
        """Make a call of a hook in plain Python, and return the last answer. `table` replaces the real ones.

        Raises:
            HookFailed: A function raised, or gave a wrong answer.
        """
        hooks, state = self.hooks, self.hooks.state.from_address(ctypes.addressof(call.match))
        hook, given = hooks.points[call.hook], dict(vars(call))
        for each in self.functions[call.hook]:
            arguments = [cls(given[field]) for field, cls in hook.passed]
            arguments += [cls(call.match.custom.parameters[slot]) for slot, cls in each.parameters]
            try:
                answer = each.function(table or table_of(hooks, hook, state, call.seat, each.place), *arguments)
            except (Exception, SystemExit) as error:
                raise _raised(hook, each, error) from error
            given["usual"] = _checked(hook, each, state, answer)
            if hook.settle and hook.settle(state, call.seat):
                break
        return given["usual"]


def with_custom_rules(text: str, custom: UserRules | None, rules: Mapping[str, Any]) -> str:
    """Return the text of a table's rules, with a last paragraph on its rule files if it has any."""
    if custom is None:
        return text
    lines = "".join(f"\n- {line}" for line in custom.in_words(rules))
    return f"{text}\n\nCustom rules. Where these differ from the rest, they come first.{lines}"


def table_of(hooks: Hooks, hook: Hook, state: Any, seat: int, place: int) -> Any:
    """Return the table that a hook gets for this seat, in the file at this position."""
    return hook.table(*vars(hooks.look(state, seat)).values(), place)


def _raised(hook: Hook, called: HookFunction, error: BaseException) -> HookFailed:
    frames, own = traceback.extract_tb(error.__traceback__), dict(called.file.texts)
    frame = next((each for each in reversed(frames) if each.filename in own), frames[-1])
    hint = ""
    if "read-only" in str(error):
        hint = f"\n{hook.name} may be called any number of times, so it only reads."
    elif isinstance(error, TypeError) and "memory" in called.function.__code__.co_names:
        hint = "\ntable.memory holds floats. For a seat or a rank, write int(table.memory[0])."
    return HookFailed(
        f"The rule {called.file.name}, in {hook.name}, raised {type(error).__name__}: {error}\n"
        f"{source_line(frame.filename, frame.lineno or 0)}{hint}"
    )


def _checked(hook: Hook, called: HookFunction, state: Any, answer: Any) -> int:
    """Return a function's answer as an integer, or raise HookFailed if the hook must not give it."""
    if hook.limits:
        low, high = hook.limits(state)
        wanted = f"a whole number from {low:,} to {high:,}"
        is_right = isinstance(answer, numbers.Real | np.bool_) and low <= answer <= high and answer % 1 == 0  # type: ignore[operator]
    elif hook.answer:
        wanted, is_right = "True or False", isinstance(answer, bool | np.bool_)
    else:
        wanted, is_right = "nothing", answer is None
    if not is_right:
        code = called.function.__code__
        raise HookFailed(
            f"The rule {called.file.name}, in {hook.name}, returned {quoted(answer)}, but must return {wanted}.\n"
            f"{source_line(code.co_filename, code.co_firstlineno)}"
        )
    return int(answer or 0)
