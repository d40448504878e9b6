"""The source digests that versions 1.0 and 1.1 stored for a strategy.

Those of 1.1 took in members that Python adds to a class, and so changed with its version. A folder is recognised if it
was stored on the running version of Python, or on 3.11.
"""

import _thread
import dataclasses
import functools
import inspect
from typing import Any

# Stored digests describe cardsim's enums without these.
ENUM_MEMBERS_ADDED_SINCE_1_0 = {
    "JOKER",
    "MADE_TO_PICK_UP",
    "GAVE",
    "RECEIVED",
    "SWAPPED_HANDS",
    "DISCARDED",
    "PLAYS_NEXT",
}

# Data for the digest: the line by which version 1.1 wrapped a struct's annotated member, as if the user had written it.
STRUCT_WRAPPER = (
    "    return functools.wraps(function)(lambda *arguments, **keywords: kind(function(*arguments, **keywords)))\n"
)
# Data for the digest: the text of the wrapper that Python 3.11 puts around a dataclass's __repr__.
_WRAPPER_ON_3_11 = (
    "    @functools.wraps(user_function)\n    def wrapper(self):\n        key = id(self), _thread.get_ident()\n"
    "        if key in repr_running:\n            return '...'\n        repr_running.add(key)\n        try:\n"
    "            result = user_function(self)\n        finally:\n            repr_running.discard(key)\n"
    "        return result\n"
)


@functools.cache
def former_captures(capture: Any) -> dict[str, list[Any]]:
    """Return, by release, the subclasses of `Capture` whose `source_digest` is one that the release may have stored."""

    class CaptureOfFirstRelease(capture):
        """Version 1.0 knew an object such as a DataFrame only by its repr."""

        source_digest = capture.text_digest

    class CaptureOnThisPython(capture):
        """A capture as version 1.1 makes it on the running version of Python."""

        def _members_of(self, cls: type) -> list[Any]:
            return [member for name, member in vars(cls).items() if _was_taken(cls, name, member)]

    class CaptureOnPython311(capture):
        """A capture as version 1.1 made it on Python 3.11."""

        def _members_of(self, cls: type) -> list[Any]:
            members: list[Any] = []
            for name, member in vars(cls).items():
                if name.startswith("__annotate") or not _was_taken(cls, name, member):
                    continue
                if name == "__repr__" and "__create_fn__" in inspect.unwrap(member).__code__.co_qualname:
                    members += [_Source(_WRAPPER_ON_3_11), _thread, set(), _Source(_bytecode_of_repr(cls))]
                else:
                    members.append(_NamelessProperty(member.fget) if type(member) is property else member)
            return members

        def _copy(self, value: Any, attributes: list[str]) -> Any:
            if not isinstance(value, _Source):
                return super()._copy(value, attributes)
            self.functions.append(value)
            return value

        def _source_of(self, function: Any) -> object:
            if isinstance(function, _Source):
                return function.text
            is_struct_init = function.__code__.co_filename == "<string>" and function.__name__ == "__init__"
            return _bytecode_of_init(function) if is_struct_init else super()._source_of(function)

    return {"1.0": [CaptureOfFirstRelease], "1.1": [CaptureOnThisPython, CaptureOnPython311]}


class _Source:
    """Stands for a generated function, which counted as the user's own."""

    __module__ = "dataclasses"

    def __init__(self, text: object) -> None:
        self.text = text


class _NamelessProperty(property):
    """A property as it is described before Python 3.13."""

    __module__ = "builtins"

    def __getattribute__(self, name: str) -> Any:
        if name == "__name__":
            raise AttributeError(name)
        return super().__getattribute__(name)

    def __repr__(self) -> str:
        return "<property object>"


def _was_taken(cls: type, name: str, member: Any) -> bool:
    if not inspect.isfunction(member):
        return not name.startswith("__")
    return "__create_fn__" not in member.__code__.co_qualname and member.__module__ == cls.__module__


def _bytecode_of_repr(cls: Any) -> object:
    """Return what `behaviour_of` gives on Python 3.11 for this dataclass's generated __repr__."""
    names = [field.name for field in dataclasses.fields(cls) if field.repr]
    own = "LOAD_FAST", "'self'", 0
    instructions: list[object] = [
        ("RESUME", "0", 0),
        own,
        ("LOAD_ATTR", "'__class__'", 0),
        ("LOAD_ATTR", "'__qualname__'", 1),
    ]
    for place, name in enumerate(names):
        label = f"{', ' if place else '('}{name}="
        instructions += [("LOAD_CONST", repr(label), None), own, ("LOAD_ATTR", repr(name), place + 2)]
        instructions.append(("FORMAT_VALUE", ("tuple", (), [("repr", "((), ())"), "False"]), 2))
    parts = 2 * len(names) + 1
    instructions.append(("LOAD_CONST", repr(")" if names else "()"), None))
    instructions += [("BUILD_STRING", str(parts), parts)] if names else []
    return [*instructions, ("BINARY_OP", "0", 0), ("RETURN_VALUE", "None", None)], ("self",), 1, 0, b""


def _bytecode_of_init(function: Any) -> object:
    """Return what `behaviour_of` gives on Python 3.11 for the __init__ that version 1.1 generated for a struct."""
    count = function.__code__.co_argcount
    arguments, converted = function.__code__.co_varnames[:count], 0
    instructions: list[object] = [("RESUME", "0", 0), ("LOAD_FAST", "'self'", 0), ("LOAD_ATTR", "'__dict__'", 0)]
    instructions.append(("STORE_FAST", "'own'", count))
    for place, name in enumerate(arguments[1:], 1):
        value: list[object] = [("LOAD_FAST", repr(name), place)]
        if function.__globals__.get(f"shown_{name}"):
            converted += 1
            value = [
                ("LOAD_GLOBAL", f"'shown_{name}'", 2 * converted + 1),
                *value,
                ("PRECALL", "1", 1),
                ("CALL", "1", 1),
            ]
        instructions += [*value, ("LOAD_FAST", "'own'", count), ("LOAD_CONST", repr(name), None)]
        instructions.append(("STORE_SUBSCR", "None", None))
    instructions += [("LOAD_CONST", "None", None), ("RETURN_VALUE", "None", None)]
    return instructions, (*arguments, "own"), count, 0, b""
