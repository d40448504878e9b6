"""An instruction as the allowlist's rules see it, and the guards that they may ask for."""

import enum
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from types import NoneType
from typing import Any

import numpy as np
from numba import types

from simulator.jit.protocols import StructSequence
from simulator.jit.structs import present
from simulator.jit.typed_ir import RESULT, Bounds, Instruction, Instrumentation, TypedFunction
from simulator.strategies.translation import numerics
from simulator.strategies.translation.inference import python_types as py
from simulator.strategies.translation.inference.number_rules import title_of
from simulator.strategies.translation.inference.python_types import Container, PyTypes, Unsupported, containers

_MIXED_SUM = "sum() rounds otherwise when floats are mixed with other numbers. Put each item in float()"
_PLAIN_ZERO = "a set of ranks may be a plain 0, which Python cannot run through. Write each(...)"
_FORMS = {list: types.List, tuple: types.BaseTuple, set: types.Set, frozenset: (), range: types.RangeType}
SEQUENCES = (list, tuple, range, StructSequence)


@dataclass
class InferredGuards:
    """The guards that Python's types call for, beyond those that Numba's do, by file, line and operation.

    `compensates` says whether Python's `sum` compensates for rounding there. None means that it varies.
    """

    bounds: dict[object, list[Bounds]] = field(default_factory=lambda: defaultdict(list))
    compensates: dict[object, set[bool | None]] = field(default_factory=lambda: defaultdict(set))

    @property
    def change_the_code(self) -> bool:
        """Whether the code must be compiled again with them."""
        return any(self.bounds.values()) or any(each != {True} for each in self.compensates.values())

    def add_to(self, instrumentation: Instrumentation, function: Any, instruction: Instruction) -> None:
        """Add an instruction's inferred guards to its instrumentation."""
        place = place_of(function, instruction)
        instrumentation.bounds += self.bounds.get(place, [])
        compensates = self.compensates.get(place, {True})
        if compensates == {False}:
            instrumentation.replacement = numerics.no_rounding_error
        elif compensates != {True}:
            instrumentation.bounds.append(Bounds(0, 0, _MIXED_SUM, RESULT))


def place_of(function: Any, instruction: Instruction) -> object:
    """Return a key for an instruction that is the same in each compilation."""
    return function.__code__.co_filename, instruction.line, instruction.operation


@dataclass
class Operation:
    """An instruction with both types of its operands. A rule adds to `result`, or raises Unsupported."""

    function: TypedFunction
    instruction: Instruction
    operands: list[PyTypes]
    nb_types: list[Any]
    result: PyTypes
    made: dict[object, Container]
    inferred: InferredGuards
    has_transpose: Callable[[], bool]

    @property
    def name(self) -> Any:
        """The function, method name or word that says what the instruction does."""
        return self.instruction.operation

    @property
    def method(self) -> str:
        """The name of the method that it calls, or an empty string."""
        return self.name[1:] if isinstance(self.name, str) and self.name.startswith(".") else ""

    @property
    def positional(self) -> list[PyTypes]:
        """The Python types of the operands that are not given by keyword."""
        return self.operands[: len(self.operands) - len(self.instruction.keywords)]

    @property
    def result_nb_type(self) -> Any:
        """The Numba type of the result, if there is one."""
        return self.function.types.get(self.instruction.target or "")

    def nb_type_of(self, place: int) -> Any:
        """Return an operand's Numba type, without None or a literal value. For a method, it is the owner's."""
        return types.unliteral(present(getattr(self.nb_types[place], "this", self.nb_types[place])))

    def new(self, cls: Any, **parts: Any) -> Container:
        """Return the container of this class that the instruction makes."""
        shape = parts.get("dimensions"), bool(parts.get("stands_for_tuple")), len(parts.get("fields", ()))
        return self.made.setdefault((self.instruction, cls, *shape), Container(cls, **parts))

    def give(self, cls: Any, items: PyTypes | None = None, **parts: Any) -> Container:
        """Add a new container with these items to the result."""
        made = self.new(cls, **parts)
        made.items |= items or set()
        self.result.add(made)
        return made

    def new_tuple(self, fields: Sequence[PyTypes], cls: type = tuple) -> Container:
        """Return the tuple or list that the instruction makes, with these types at its positions."""
        made = self.new(cls, fields=[set() for _ in fields])
        for held, given in zip(made.fields or (), fields, strict=True):
            held |= given
        return made

    def guard(self, bounds: Sequence[Bounds]) -> None:
        """Ask for these guards on the instruction."""
        known = self.inferred.bounds[place_of(self.function.function, self.instruction)]
        known += [each for each in bounds if each not in known]

    def refuse(self, py_type: Any) -> Unsupported:
        """Return the error for an operand of a type on which the operation is not allowed."""
        return Unsupported(f"{title_of(self.name)} of {py.name_of(py_type)} is not among the operations that compile")

    def require_scalars(self, place: int, allowed: set[Any]) -> None:
        """Refuse an operand that is not of these classes. Compiled code raises if it is None."""
        for py_type in self.operands[place] - allowed - {NoneType}:
            raise self.refuse(py_type)

    def owners(self, *classes: Any, place: int = 0) -> list[Container]:
        """Return the containers that an operand may be, which must be of these classes."""
        for py_type in self.operands[place] - {NoneType}:
            if not isinstance(py_type, Container) or not issubclass(py_type.cls, classes):
                raise self.refuse(py_type)
        return containers(self.operands[place])

    def items(self, place: int, in_order: bool = True) -> PyTypes:
        """Return what a loop over an operand gives."""
        py_types = self.operands[place] - {NoneType}
        items: PyTypes = set()
        if py.Zero in py_types and py_types & py.BIT_SETS:
            self.guard([Bounds(1, np.inf, _PLAIN_ZERO, place)])
            py_types.remove(py.Zero)
        for py_type in py_types:
            if py_type in py.BIT_SETS:
                items.add(int)
            elif not isinstance(py_type, Container):
                cause = f"Python cannot run through a plain {py.name_of(py_type)}"
                raise Unsupported(cause, "For a set, write each(...)")
            elif py_type.cls is set and in_order:
                raise Unsupported("it depends on the order of a set", "Write sorted(...), or use a list")
            elif py_type.cls is np.ndarray and py_type.dimensions > 1:
                items.add(self.view_of(py_type, py_type.dimensions - 1))
            elif issubclass(py_type.cls, (*SEQUENCES, np.ndarray, set, frozenset, Iterator, enum.EnumType)):
                items |= py_type.contents
            elif py_type.cls is dict:
                items |= py_type.keys
            else:
                raise self.refuse(py_type)
        return items

    def view_of(self, array: Container, dimensions: int) -> Container:
        """Return an array of these dimensions that shares the memory of `array`."""
        view = self.new(np.ndarray, dimensions=dimensions)
        view.items |= array.items
        view.bases |= {array} | array.bases
        return view

    def refuse_read_only_form(self) -> None:
        """Refuse a global list or set, which Numba holds as a tuple or an array, where that would show."""
        for place, py_types in enumerate(self.operands):
            for each in containers(py_types):
                if not isinstance(self.nb_type_of(place), _FORMS.get(tuple if each.is_tuple else each.cls, types.Type)):
                    cause = f"a global {py.name_of(each)} can only be indexed, searched and run through"
                    raise Unsupported(cause, "Work on a copy, made with list()")


Rule = Callable[[Operation], None]
