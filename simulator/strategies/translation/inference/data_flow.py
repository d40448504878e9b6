"""Holds a strategy's typed functions to the allowlist, by following the origins of its values through all of them."""

import inspect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from types import NoneType
from typing import Any, get_args

import numpy as np
from numba import types

from simulator.jit.compiling import is_known
from simulator.jit.structs import StructType, is_declared, present
from simulator.jit.typed_ir import TypedFunction
from simulator.kernel import bits
from simulator.strategies.digests import is_cardsims
from simulator.strategies.translation import allowlist
from simulator.strategies.translation.diagnostics import TRY_CATCHES_GUARDS, NotAllowed
from simulator.strategies.translation.inference.number_rules import title_of
from simulator.strategies.translation.inference.operation import Extras, Operation
from simulator.strategies.translation.inference.python_types import (
    BIT_SETS,
    NUMBERS,
    Container,
    Origins,
    Unknown,
    check_fit,
    check_tuple_class,
    containers,
    numpy_class,
    origins_of,
)
from simulator.strategies.translation.inference.rules import rule_for

_RESULT = "return"  # the name of no variable
_WITHOUT_ORIGIN = (types.Callable, types.Module, types.DType)
_ASK_FOR_CLASSES = (isinstance, type)  # Numba answers these from its own types, and drops the call


@dataclass
class Program:
    """What was seen while a strategy was compiled."""

    functions: list[TypedFunction] = field(default_factory=list)
    originals: dict[Any, Any] = field(default_factory=dict)  # the function behind each copy
    constants: dict[int, tuple[Any, Any]] = field(default_factory=dict)  # by id: a read-only form, and its original
    bit_sets: set[int] = field(default_factory=set)  # the constants that serve `for` in Python

    def original(self, function: Any) -> Any:
        return self.originals.get(function)

    def original_constant(self, value: Any) -> Any:
        if type(value) is int:
            return bits.Members(value) if value in self.bit_sets else value
        if id(value) in self.constants:
            return self.constants[id(value)][1]
        return tuple(map(self.original_constant, value)) if type(value) is tuple else value


def hold_to_allowlist(program: Program, main: Any) -> Extras:
    """Return the guards that the origins of values call for. Raise NotAllowed at the first line that is not known."""
    flow = _Flow(program)
    flow.enter_from_outside(main)
    return flow.solve()


class _Flow:
    """A points-to analysis: origins only ever grow, so the instructions are repeated until none does."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._reached: list[TypedFunction] = []
        self._origins: dict[tuple[TypedFunction, object], Origins] = defaultdict(set)
        self._made: dict[object, Container] = {}
        self._constants: dict[object, Origins] = {}

    def solve(self) -> Extras:
        size = -1
        while size != (size := self._size()):
            for each in self._operations(Extras()):
                with suppress(Unknown):  # origins that are still incomplete can look wrong
                    self._follow(each)
        extras = Extras()
        for check in (self._follow, self._check_result, self._check_is_followed):
            for each in self._operations(extras):
                try:
                    check(each)
                except Unknown as unknown:
                    file = each.function.function.__code__.co_filename
                    cause, advice, *_ = *unknown.args, ""
                    raise NotAllowed(cause, advice, file, each.instruction.line) from None
        for function in self._reached:
            _refuse_early_reads(function)
        return extras

    def _size(self) -> int:
        held = (len(each.contents) + len(each.keys) + len(each.bases) for each in self._made.values())
        placed = (len(part) for each in self._made.values() for part in each.fields or ())
        return len(self._reached) + sum(map(len, self._origins.values())) + sum(held) + sum(placed)

    def _operations(self, extras: Extras) -> Iterator[Operation]:
        for function in self._reached:
            for instruction in function.instructions:
                operands = [self._origins[function, name] for name in instruction.operands]
                kinds = [function.types[name] for name in instruction.operands]
                result = self._origins[function, instruction.target] if instruction.target else set()
                yield Operation(function, instruction, operands, kinds, result, self._made, extras, self._has_transpose)

    def _has_transpose(self) -> bool:
        constants = (original for _, original in self._program.constants.values())
        kinds = (kind for function in self._reached for kind in function.types.values())
        steps = (each for function in self._reached for each in function.instructions)
        return (
            any(isinstance(each, np.ndarray) and each.ndim > 1 and not each.flags.c_contiguous for each in constants)
            or any(isinstance(kind, types.Array) and kind.layout == "F" for kind in kinds)
            or any(each.operation in (np.transpose, ".transpose") or str(each.detail) == "T" for each in steps)
        )

    def _check_result(self, step: Operation) -> None:
        """Check what an instruction gives, or stores, against the type that holds it."""
        if step.instruction.target:
            check_fit(step.result, step.result_kind)

    def _check_is_followed(self, step: Operation) -> None:
        """A number without an origin would pass every rule."""
        is_number = isinstance(step.result_kind, types.Number | types.Boolean)
        if is_number and not step.result and step.instruction.operation != "copy":
            raise Unknown("cardsim cannot tell what kind of number this is")

    def _follow(self, step: Operation) -> None:
        instruction, operation = step.instruction, step.instruction.operation
        if instruction.starred:
            self._spread(step)
        if operation == "constant":
            step.result |= self._constant(step, instruction.detail)
        elif operation == "argument":
            given = step.function.argument_types[instruction.detail]
            if isinstance(given, types.Omitted):
                step.result |= self._constant(step, given.value)
            step.result |= self._origins[step.function, instruction.detail]
        elif operation == "return":
            self._origins[step.function, _RESULT] |= step.operands[0]
        elif operation == "attribute" and isinstance(step.kinds[0], types.Module):
            step.result |= self._constant(step, getattr(step.kinds[0].pymod, instruction.detail))
        elif operation == "attribute" and isinstance(step.result_kind, types.BoundFunction):
            step.result |= step.operands[0]
        elif isinstance(operation, types.RecursiveCall):
            self._call_dispatcher(step, operation.dispatcher_type.dispatcher)
        elif isinstance(operation, types.Dispatcher):
            self._call_dispatcher(step, operation.dispatcher)
        elif isinstance(operation, types.NamedTupleClass):
            self._make_named_tuple(step, operation.instance_class)
        elif (operation == "attribute" or step.method) and (member := self._member(step)) is not None:
            self._call_member(step, member)
        elif rule := rule_for(step):
            rule(step)
        elif isinstance(operation, type) and is_declared(operation):
            self._make_struct(step, operation)
        elif inspect.isfunction(operation) and is_known(operation):
            self._call_trusted(step, operation)
        else:
            raise _unknown_operation(operation)

    def _spread(self, step: Operation) -> None:
        name = str(step.instruction.starred)
        kind, tuples = step.function.types[name], self._origins[step.function, name]
        if step.instruction.keywords or not all(each.is_tuple and each.fields for each in containers(tuples)):
            raise Unknown("* spreads something other than a plain tuple", "Pass the items one by one")
        for place, item_kind in enumerate(present(kind)):
            step.operands.append(set().union(*((each.fields or [])[place] for each in containers(tuples))))
            step.kinds.append(item_kind)

    def _constant(self, step: Operation, value: Any) -> Origins:
        if any(value is each for each in _ASK_FOR_CLASSES):
            raise Unknown(f"{value.__name__} would see Numba's types, and not Python's")
        if isinstance(step.result_kind, _WITHOUT_ORIGIN) or inspect.ismodule(value) or inspect.iscode(value):
            return set()
        if step.instruction not in self._constants:
            self._constants[step.instruction] = origins_of(self._program.original_constant(value))
        return self._constants[step.instruction]

    # Calls of the user's own functions.

    def enter_from_outside(self, original: Any) -> None:
        """Follow a function that cardsim calls, with views and plain numbers."""
        for function in self._versions_of(original):
            self._reach(function)
            for place, kind in enumerate(function.argument_types):
                self._origins[function, place] |= self._trusted_origins(kind, None, (function, place))

    def _versions_of(self, original: Any) -> list[TypedFunction]:
        return [each for each in self._program.functions if self._program.original(each.function) is original]

    def _reach(self, function: TypedFunction) -> None:
        if function not in self._reached:
            self._reached.append(function)

    def _call_dispatcher(self, step: Operation, dispatcher: Any) -> None:
        original = self._program.original(dispatcher.py_func)
        if original is None:
            raise _unknown_operation(dispatcher)
        is_engine = is_known(original) and any(
            isinstance(kind, types.Record) for each in self._versions_of(original) for kind in each.types.values()
        )
        if is_engine or (not self._versions_of(original) and is_cardsims(original)):
            self._call_trusted(step, original)
        else:
            self._call_own(step, original)

    def _call_own(self, step: Operation, original: Any) -> None:
        code, keywords = original.__code__, step.instruction.keywords
        if code.co_flags & (inspect.CO_VARARGS | inspect.CO_VARKEYWORDS):
            raise Unknown(f"{original.__name__} takes any number of arguments", "Give it plain parameters")
        places = [*range(len(step.operands) - len(keywords)), *map(code.co_varnames.index, keywords)]
        versions = self._versions_of(original)
        # Numba also compiles versions for types that it then finds to be too narrow, and never calls those.
        called = [
            each
            for each in versions
            if all(_same_type(each.argument_types[at], kind) for at, kind in zip(places, step.kinds, strict=True))
        ]
        for function in called or versions:
            self._reach(function)
            for place, origins in zip(places, step.operands, strict=True):
                self._origins[function, place] |= origins
            step.result |= self._origins[function, _RESULT]

    def _make_named_tuple(self, step: Operation, as_tuple: Any) -> None:
        check_tuple_class(as_tuple)
        made = self._fill_fields(step, self._program.original_constant(as_tuple), as_tuple._fields)
        for name, default in as_tuple._field_defaults.items():
            default = self._program.original_constant(default)
            if (key := (step.instruction, name)) not in self._constants:
                self._constants[key] = origins_of(default)
            place = as_tuple._fields.index(name)
            if name not in step.instruction.keywords and place >= len(step.positional):
                made[place] |= self._constants[key]

    def _make_struct(self, step: Operation, kind: Any) -> None:
        self._fill_fields(step, kind, tuple(inspect.signature(kind).parameters))

    def _fill_fields(self, step: Operation, kind: Any, names: Sequence[str]) -> list[Origins]:
        fields = step.give(kind, fields=[set() for _ in names], names=tuple(names)).fields or []
        places = [*range(len(step.positional)), *map(names.index, step.instruction.keywords)]
        for place, origins in zip(places, step.operands, strict=True):
            fields[place] |= origins
        return fields

    # Members of views, of moves and of dataclasses.

    def _member(self, step: Operation) -> Any:
        """Return the method, property or annotation that a struct or a dataclass has under this name, if any."""
        name, owner = step.method or step.instruction.detail, step.kind_of(0)
        kinds = {each.kind for each in containers(step.operands[0])}
        if isinstance(owner, StructType):
            if kinds - {owner.python_class}:
                raise Unknown(f"a plain tuple has no {name}", f"Make it a {owner.python_class.__name__}")
            return getattr(owner.python_class, name, None) or vars(owner.python_class)["__dataclass_fields__"][name]
        if isinstance(owner, types.BaseNamedTuple) and name not in owner.fields and len(kinds) == 1:
            member = getattr(kinds.pop(), name, None)
            return member if isinstance(member, property) or inspect.isfunction(member) else None
        return None

    def _call_member(self, step: Operation, member: Any) -> None:
        member = getattr(member, "fget", member)
        if not isinstance(step.kind_of(0), StructType):
            return self._call_own(step, member)
        if inspect.isfunction(member):
            return self._call_trusted(step, member)
        for each in containers(step.operands[0]):
            if step.instruction.detail in each.names:
                step.result |= (each.fields or [])[each.names.index(step.instruction.detail)]
            step.result |= each.items
            if not (each.names and step.result):
                step.result |= self._trusted_origins(step.result_kind, getattr(member, "type", None), step.instruction)
        return None

    # The functions of cardsim and of a game's engine, whose tests compare their two meanings.

    def _call_trusted(self, step: Operation, function: Any) -> None:
        for kind in step.kinds:
            if isinstance(kind, types.Dispatcher):
                original = self._program.original(kind.dispatcher.py_func)
                if original is None:
                    raise _unknown_operation(kind.dispatcher)
                self.enter_from_outside(original)
        annotation = bits.BitSet if function in allowlist.GIVE_BIT_SETS else function.__annotations__.get("return")
        origins = self._trusted_origins(step.result_kind, annotation, function)
        for each in containers(origins) if isinstance(step.result_kind, StructType) else ():
            each.items |= {number for given in step.operands for number in given & NUMBERS if _is_numpys(number)}
        step.result |= origins

    def _trusted_origins(self, kind: Any, annotation: Any, place: object) -> Origins:
        if isinstance(kind, types.Optional):
            return {NoneType} | self._trusted_origins(kind.type, annotation, place)
        if isinstance(kind, types.Integer):
            return (BIT_SETS & {each for each in get_args(annotation)[1:] if isinstance(each, type)}) or {int}
        if isinstance(kind, types.Boolean | types.Float | types.NoneType):
            return {bool if isinstance(kind, types.Boolean) else float if isinstance(kind, types.Float) else NoneType}
        if isinstance(kind, types.Omitted):
            return set()
        if isinstance(kind, StructType):
            made = Container(kind.python_class)
        elif isinstance(kind, types.Array) and not isinstance(kind, types.NestedArray):
            made = Container(np.ndarray, {numpy_class(kind.dtype)}, dimensions=kind.ndim)
        elif isinstance(kind, types.BaseTuple):
            made = Container(tuple, fields=[self._trusted_origins(each, None, (place, kind)) for each in kind])
        elif isinstance(kind, types.IteratorType):
            made = Container(Iterator, self._trusted_origins(kind.yield_type, None, place))
        else:
            raise Unknown("it reads the inside of a game's state", "Read it through the view")
        return {self._made.setdefault((place, kind), made)}


def _is_numpys(kind: type) -> bool:
    return issubclass(kind, np.integer)


def _same_type(declared: Any, given: Any) -> bool:
    return bool(types.unliteral(present(declared)) == types.unliteral(present(getattr(given, "this", given))))


def _unknown_operation(operation: Any) -> Unknown:
    if operation in ("TryRaise", "StaticTryRaise") or getattr(operation, "__module__", "") == "numba.core.unsafe.eh":
        return Unknown(*TRY_CATCHES_GUARDS)
    if operation == "Yield":
        return Unknown("it is a generator", "Return a list")
    if type(operation).__module__.startswith("numba.") and hasattr(operation, "__name__"):
        return Unknown(f"{operation.__name__} is compiled by Numba with its own meaning", "Leave out its decorator")
    return Unknown(f"{title_of(operation)} is not among the operations that compile for these values")


def _refuse_early_reads(function: TypedFunction) -> None:
    """Compiled code reads a variable that was never set as 0. `unset_names.py` has given most of them a guard."""
    code = function.function.__code__
    for name, line in function.read_before_set.items():
        if f"_set_{name}" not in (*code.co_varnames, *code.co_cellvars):
            raise NotAllowed("a variable may be read before it is set", "Give it a value first", code.co_filename, line)
