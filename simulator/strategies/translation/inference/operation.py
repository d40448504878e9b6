"""An instruction as the allowlist's rules see it, and the guards that they may ask for."""

import enum
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from types import NoneType
from typing import Any

import numpy as np
from numba import types

from simulator.jit.structs import present
from simulator.jit.typed_ir import RESULT, Bounds, Instruction, Treatment, TypedFunction
from simulator.strategies.translation import numerics
from simulator.strategies.translation.inference.number_rules import title_of
from simulator.strategies.translation.inference.python_types import (
    BIT_SETS,
    Container,
    Origins,
    Unknown,
    Zero,
    containers,
    name_of,
)

_MIXED_SUM = "sum() rounds otherwise when floats are mixed with other numbers. Put each item in float()"
_PLAIN_ZERO = "a set of ranks may be a plain 0, which Python cannot run through. Write each(...)"
SEQUENCES = (list, tuple, range)


@dataclass
class Extras:
    """The treatment that origins call for, beyond that which types do. It goes by function, line and operation."""

    bounds: dict[object, list[Bounds]] = field(default_factory=lambda: defaultdict(list))
    compensates: dict[object, set[bool | None]] = field(default_factory=lambda: defaultdict(set))  # None: it varies

    @property
    def change_the_code(self) -> bool:
        return any(self.bounds.values()) or any(each != {True} for each in self.compensates.values())

    def add_to(self, treatment: Treatment, function: Any, instruction: Instruction) -> None:
        place = place_of(function, instruction)
        treatment.bounds += self.bounds.get(place, [])
        ways = self.compensates.get(place, {True})
        if ways == {False}:
            treatment.replacement = numerics.no_rounding_error
        elif ways != {True}:
            treatment.bounds.append(Bounds(0, 0, _MIXED_SUM, RESULT))


def place_of(function: Any, instruction: Instruction) -> object:
    return function.__code__.co_filename, instruction.line, instruction.operation


@dataclass
class Operation:
    """An instruction with the origins and types of its operands. A rule adds to `result`, or raises Unknown."""

    function: TypedFunction
    instruction: Instruction
    operands: list[Origins]
    kinds: list[Any]
    result: Origins
    made: dict[object, Container]
    extras: Extras
    has_transpose: Callable[[], bool]

    @property
    def name(self) -> Any:
        return self.instruction.operation

    @property
    def method(self) -> str:
        return self.name[1:] if isinstance(self.name, str) and self.name.startswith(".") else ""

    @property
    def positional(self) -> list[Origins]:
        return self.operands[: len(self.operands) - len(self.instruction.keywords)]

    @property
    def result_kind(self) -> Any:
        return self.function.types.get(self.instruction.target or "")

    def kind_of(self, place: int) -> Any:
        return types.unliteral(present(getattr(self.kinds[place], "this", self.kinds[place])))

    def new(self, kind: Any, **parts: Any) -> Container:
        """Return the container of this class that the instruction makes."""
        key = (
            self.instruction,
            kind,
            parts.get("dimensions"),
            bool(parts.get("stands_for_tuple")),
            len(parts.get("fields", ())),
        )
        return self.made.setdefault(key, Container(kind, **parts))

    def give(self, kind: Any, items: Origins | None = None, **parts: Any) -> Container:
        """Add a new container with these items to the result."""
        made = self.new(kind, **parts)
        made.items |= items or set()
        self.result.add(made)
        return made

    def new_tuple(self, fields: Sequence[Origins], kind: type = tuple) -> Container:
        made = self.new(kind, fields=[set() for _ in fields])
        for held, given in zip(made.fields or (), fields, strict=True):
            held |= given
        return made

    def guard(self, bounds: Sequence[Bounds]) -> None:
        known = self.extras.bounds[place_of(self.function.function, self.instruction)]
        known += [each for each in bounds if each not in known]

    def refuse(self, origin: Any) -> Unknown:
        return Unknown(f"{title_of(self.name)} of {name_of(origin)} is not among the operations that compile")

    def scalars(self, place: int, allowed: set[Any]) -> None:
        """Refuse an operand that is not of these classes. Compiled code raises if it is None."""
        for origin in self.operands[place] - allowed - {NoneType}:
            raise self.refuse(origin)

    def owners(self, *kinds: Any, place: int = 0) -> list[Container]:
        """Return the containers that an operand may be, which must be of these classes."""
        for origin in self.operands[place] - {NoneType}:
            if not isinstance(origin, Container) or not issubclass(origin.kind, kinds):
                raise self.refuse(origin)
        return containers(self.operands[place])

    def items(self, place: int, in_order: bool = True) -> Origins:
        """Return what a loop over an operand gives."""
        origins = self.operands[place] - {NoneType}
        items: Origins = set()
        if Zero in origins and origins & BIT_SETS:
            self.guard([Bounds(1, np.inf, _PLAIN_ZERO, place)])
            origins.remove(Zero)
        for origin in origins:
            if origin in BIT_SETS:
                items.add(int)
            elif not isinstance(origin, Container):
                raise Unknown(f"Python cannot run through a plain {name_of(origin)}", "For a set, write each(...)")
            elif origin.kind is set and in_order:
                raise Unknown("it depends on the order of a set", "Write sorted(...), or use a list")
            elif origin.kind is np.ndarray and origin.dimensions > 1:
                items.add(self.view_of(origin, origin.dimensions - 1))
            elif issubclass(origin.kind, (*SEQUENCES, np.ndarray, set, frozenset, Iterator, enum.EnumType)):
                items |= origin.contents
            elif origin.kind is dict:
                items |= origin.keys
            else:
                raise self.refuse(origin)
        return items

    def view_of(self, array: Container, dimensions: int) -> Container:
        view = self.new(np.ndarray, dimensions=dimensions)
        view.items |= array.items
        view.bases |= {array} | array.bases
        return view

    def require_own_form(self) -> None:
        """Refuse a global list or set, which Numba holds as a tuple or an array, where that would show."""
        for place, origins in enumerate(self.operands):
            for each in containers(origins):
                if not isinstance(self.kind_of(place), _FORMS.get(tuple if each.is_tuple else each.kind, types.Type)):
                    raise Unknown(f"a global {name_of(each)} can only be indexed, searched and run through", _COPY_IT)


_FORMS = {list: types.List, tuple: types.BaseTuple, set: types.Set, frozenset: (), range: types.RangeType}
_COPY_IT = "Work on a copy, made with list()"
Rule = Callable[[Operation], None]
