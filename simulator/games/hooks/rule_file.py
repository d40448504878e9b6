"""A rule file: running it, and checking its hooks and their parameters."""

import difflib
import functools
import inspect
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from simulator.errors import BadInput, located
from simulator.games.hooks.declaration import Hook, Hooks
from simulator.games.hooks.mistakes import forms_of, refuse_mistakes
from simulator.inputs.files import UserFiles
from simulator.inputs.options import Option, Value
from simulator.inputs.text import normalised, normalised_key
from simulator.jit.cache import digest_of
from simulator.strategies.capture import Capture
from simulator.strategies.loading import run_file
from simulator.strategies.strategy import declared_parameters
from simulator.strategies.syntax import source_line
from simulator.strategies.translation.diagnostics import NO_SUCH_MEMBER


@dataclass(frozen=True)
class RuleFile:
    """A rule file that has been run and checked.

    Attributes:
        hooks: The hooks of its game.
        name: The file's path, as the option `custom` has it.
        texts: The name and the text of the file, and of each helper module that it imports.
        digest: A digest of its hooks' code, with the constants that they read.
        description: Its docstring, on one line.
        functions: Its function for each hook that it has, by the hook's name.
        parameters: The parameters that those declare, by name.
    """

    hooks: Hooks
    name: str
    texts: tuple[tuple[str, str], ...]
    digest: str
    description: str = field(compare=False)
    functions: Mapping[str, Callable[..., Any]] = field(compare=False)
    parameters: Mapping[str, Option] = field(compare=False)

    @property
    def options(self) -> dict[str, Option]:
        """Its parameters by their names as rules: STEM.KEY."""
        return {f"{stem_of(self.name)}.{key}": option for key, option in self.parameters.items()}

    def __reduce__(self) -> tuple[Any, ...]:
        return _from_texts, (self.hooks, self.name, self.texts)


def stem_of(name: str) -> str:
    """Return the part of a rule file's name that goes before its parameters."""
    return normalised_key(Path(name).stem)


def load_rule_file(hooks: Hooks, name: str, files: UserFiles) -> RuleFile:
    """Run the rule file of this name, or raise BadInput with the nearest right form."""
    if not (files.has(name) or files.is_stored):
        _refuse_missing(name, files)
    module, texts = run_file(Path(name), files)
    present = [hook for hook in hooks.points if hook.name in vars(module)]
    functions = {hook.name: vars(module)[hook.name] for hook in present}
    with located(name), in_words_for_rules():
        refuse_mistakes(hooks, name, texts[name])
        if not present:
            raise BadInput(f"It has no hook of {hooks.game}. Define at least one of:{forms_of(hooks)}")
        for hook in present:
            _check_form(hook, functions[hook.name])
        leading = [(functions[hook.name], 1 + len(hook.arguments)) for hook in present]
        parameters = declared_parameters(leading, functools.partial(_as_rank, hooks))
        digest = digest_of([(hook, Capture(function).code_digest) for hook, function in functions.items()])
    description = " ".join(str(module.__doc__ or "").split())
    return RuleFile(hooks, name, tuple(texts.items()), digest, description, functions, parameters)


@functools.lru_cache(maxsize=64)
def _from_texts(hooks: Hooks, name: str, texts: tuple[tuple[str, str], ...]) -> RuleFile:
    return load_rule_file(hooks, name, UserFiles(texts=dict(texts), is_stored=True))


@contextmanager
def in_words_for_rules() -> Iterator[None]:
    """Let the message of any BadInput speak of a table, where it would tell a strategy's author about a view."""
    try:
        yield
    except BadInput as error:
        message = re.sub(r"(?m)^\S.*", lambda line: re.sub(r"\bview\.", "table.", line[0]), str(error))  # not code
        error.args = (message.replace(NO_SUCH_MEMBER, "docs/reference/rule-files.md says what each hook may do."),)
        raise


def _refuse_missing(name: str, files: UserFiles) -> None:
    """Raise BadInput if the name is nearly that of a file. Reading it says what else is wrong."""
    path, beside = files.path(name), []
    with suppress(OSError, ValueError):
        beside = [each.name for each in path.parent.glob("*.py")]
    nearest = difflib.get_close_matches(path.name, beside, n=1)
    if nearest and nearest[0] != path.name:
        raise BadInput(f"There is no file {path}. Did you mean {Path(name).with_name(nearest[0])}?")


def _check_form(hook: Hook, function: Any) -> None:
    """Raise BadInput unless a function takes the hook's arguments in their order, and then only parameters."""
    if not inspect.isfunction(function) or function.__code__.co_flags & (inspect.CO_GENERATOR | inspect.CO_COROUTINE):
        raise BadInput(f"{hook.name} must be a plain function:\n  {hook.form}")
    wanted = ["table", *hook.arguments]
    given = list(inspect.signature(function, follow_wrapped=False).parameters.values())
    is_right = (
        len(given) >= len(wanted)
        and all(each.kind <= each.POSITIONAL_OR_KEYWORD for each in given)
        and all(each.default is each.empty for each in given[: len(wanted)])
        and all(wanted.index(each.name) == place for place, each in enumerate(given) if each.name in wanted)
    )
    if not is_right:
        place = source_line(function.__code__.co_filename, function.__code__.co_firstlineno)
        raise BadInput(
            f"{hook.name} has the wrong arguments.\n{place}\n"
            f"Write this, and after those any parameters, each with a default:\n  {hook.form}"
        )


@dataclass(frozen=True, kw_only=True)
class _RankParameter(Option):
    """A parameter that is one rank, typed as on the card, by its word or by its number."""

    hooks: Hooks

    @property
    def allowed(self) -> str:
        return f"a rank ({', '.join(self.hooks.rank_names[rank] for rank in self.hooks.ranks)})"

    def parse(self, given: object) -> Value | None:
        for rank in self.hooks.ranks:
            name = self.hooks.rank_names[rank]
            if normalised(given) in map(normalised, (name, self.hooks.rank_class(rank).name, rank)):
                return name
        return None

    def encode(self, value: Any) -> float:
        return next(rank for rank in self.hooks.ranks if self.hooks.rank_names[rank] == value)


def _as_rank(hooks: Hooks, default: object) -> object:
    """Return the option that a default such as `Rank.JACK` declares, or any other default as it is."""
    is_rank = isinstance(default, hooks.rank_class)
    return _RankParameter(default=hooks.rank_names[int(default)], hooks=hooks) if is_rank else default  # type: ignore[call-overload]
