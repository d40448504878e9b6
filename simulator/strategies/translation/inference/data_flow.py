"""The data-flow analysis that infers Python's types through all of a program, and checks each instruction."""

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
from simulator.strategies.translation.inference import python_types as py
from simulator.strategies.translation.inference.number_rules import title_of
from simulator.strategies.translation.inference.operation import InferredGuards, Operation
from simulator.strategies.translation.inference.python_types import Container, PyTypes, Unsupported, containers
from simulator.strategies.translation.inference.rules import rule_for

_RESULT = "return"  # the name of no variable
_NOT_VALUES = (types.Callable, types.Module, types.DType)
_ASK_FOR_CLASSES = (isinstance, type)  # Numba answers these from its own types, and drops the call


@dataclass
class Program:
    """The typed functions and the constants that were recorded while a strategy was compiled."""

    functions: list[TypedFunction] = field(default_factory=list)
    originals: dict[Any, Any] = field(default_factory=dict)  # the function behind each copy
    constants: dict[int, tuple[Any, Any]] = field(default_factory=dict)  # by id: a read-only form, and its original
    bit_sets: set[int] = field(default_factory=set)  # the constants that serve `for` in Python

    def original_constant(self, value: Any) -> Any:
        """Return the user's value of which this is the read-only form."""
        if type(value) is int:
            return bits.Members(value) if value in self.bit_sets else value
        if id(value) in self.constants:
            return self.constants[id(value)][1]
        return tuple(map(self.original_constant, value)) if type(value) is tuple else value


def infer_and_check(program: Program, main: Any) -> InferredGuards:
    """Return the guards that the inferred types call for. Raise NotAllowed at the first line off the allowlist."""
    flow = _Flow(program)
    flow.enter_from_outside(main)
    return flow.solve()


class _Flow:
    """A points-to analysis. Sets of types only grow, so the rules are applied until they reach a fixed point."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._reached: list[TypedFunction] = []
        self._py_types: dict[tuple[TypedFunction, object], PyTypes] = defaultdict(set)
        self._made: dict[object, Container] = {}
        self._constants: dict[object, PyTypes] = {}

    def solve(self) -> InferredGuards:
        size = -1
        while size != (size := self._size()):
            for each in self._operations(InferredGuards()):
                with suppress(Unsupported):  # types that are still incomplete can look wrong
                    self._follow(each)
        inferred = InferredGuards()
        for check in (self._follow, self._check_result, self._check_is_followed):
            for each in self._operations(inferred):
                try:
                    check(each)
                except Unsupported as unknown:
                    file = each.function.function.__code__.co_filename
                    cause, advice, *_ = *unknown.args, ""
                    raise NotAllowed(cause, advice, file, each.instruction.line) from None
        for function in self._reached:
            _refuse_early_reads(function)
        return inferred

    def _size(self) -> int:
        held = (len(each.contents) + len(each.keys) + len(each.bases) for each in self._made.values())
        placed = (len(part) for each in self._made.values() for part in each.fields or ())
        return len(self._reached) + sum(map(len, self._py_types.values())) + sum(held) + sum(placed)

    def _operations(self, inferred: InferredGuards) -> Iterator[Operation]:
        for function in self._reached:
            for instruction in function.instructions:
                operands = [self._py_types[function, name] for name in instruction.operands]
                nb_types = [function.types[name] for name in instruction.operands]
                result = self._py_types[function, instruction.target] if instruction.target else set()
                yield Operation(
                    function, instruction, operands, nb_types, result, self._made, inferred, self._has_transpose
                )

    def _has_transpose(self) -> bool:
        constants = (original for _, original in self._program.constants.values())
        nb_types = (nb_type for function in self._reached for nb_type in function.types.values())
        steps = (each for function in self._reached for each in function.instructions)
        return (
            any(isinstance(each, np.ndarray) and each.ndim > 1 and not each.flags.c_contiguous for each in constants)
            or any(isinstance(nb_type, types.Array) and nb_type.layout == "F" for nb_type in nb_types)
            or any(each.operation in (np.transpose, ".transpose") or str(each.detail) == "T" for each in steps)
        )

    def _check_result(self, op: Operation) -> None:
        """Check what an instruction gives, or stores, against the type that holds it."""
        if op.instruction.target:
            py.check_fit(op.result, op.result_nb_type)

    def _check_is_followed(self, op: Operation) -> None:
        """Refuse a number for which no type was inferred, since it would pass every rule."""
        is_number = isinstance(op.result_nb_type, types.Number | types.Boolean)
        if is_number and not op.result and op.instruction.operation != "copy":
            raise Unsupported("cardsim cannot tell the type of this number")

    def _follow(self, op: Operation) -> None:
        instruction, operation = op.instruction, op.instruction.operation
        if instruction.starred:
            self._spread(op)
        if operation == "constant":
            op.result |= self._constant(op, instruction.detail)
        elif operation == "argument":
            given = op.function.argument_types[instruction.detail]
            if isinstance(given, types.Omitted):
                op.result |= self._constant(op, given.value)
            op.result |= self._py_types[op.function, instruction.detail]
        elif operation == "return":
            self._py_types[op.function, _RESULT] |= op.operands[0]
        elif operation == "attribute" and isinstance(op.nb_types[0], types.Module):
            op.result |= self._constant(op, getattr(op.nb_types[0].pymod, instruction.detail))
        elif operation == "attribute" and isinstance(op.result_nb_type, types.BoundFunction):
            op.result |= op.operands[0]
        elif isinstance(operation, types.RecursiveCall):
            self._call_dispatcher(op, operation.dispatcher_type.dispatcher)
        elif isinstance(operation, types.Dispatcher):
            self._call_dispatcher(op, operation.dispatcher)
        elif isinstance(operation, StructType):
            self._call_trusted(op, operation.python_class._call)  # type: ignore[attr-defined]
        elif isinstance(operation, types.NamedTupleClass):
            self._make_named_tuple(op, operation.instance_class)
        elif (operation == "attribute" or op.method) and (member := self._member(op)) is not None:
            self._call_member(op, member)
        elif rule := rule_for(op):
            rule(op)
        elif isinstance(operation, type) and is_declared(operation):
            self._fill_fields(op, operation, tuple(inspect.signature(operation).parameters))
        elif inspect.isfunction(operation) and is_known(operation):
            self._call_trusted(op, operation)
        else:
            raise _unknown_operation(operation)

    def _spread(self, op: Operation) -> None:
        name = str(op.instruction.starred)
        nb_type, tuples = op.function.types[name], self._py_types[op.function, name]
        if op.instruction.keywords or not all(each.is_tuple and each.fields for each in containers(tuples)):
            raise Unsupported("* spreads something other than a plain tuple", "Pass the items one by one")
        for place, item_type in enumerate(present(nb_type)):
            op.operands.append(set().union(*((each.fields or [])[place] for each in containers(tuples))))
            op.nb_types.append(item_type)

    def _constant(self, op: Operation, value: Any) -> PyTypes:
        if any(value is each for each in _ASK_FOR_CLASSES):
            raise Unsupported(f"{value.__name__} would see Numba's types, and not Python's")
        if isinstance(op.result_nb_type, _NOT_VALUES) or inspect.ismodule(value) or inspect.iscode(value):
            return set()
        if op.instruction not in self._constants:
            self._constants[op.instruction] = py.py_types_of(self._program.original_constant(value))
        return self._constants[op.instruction]

    # Calls of the user's own functions.

    def enter_from_outside(self, original: Any) -> None:
        """Follow a function that cardsim calls, with views and plain numbers."""
        for function in self._versions_of(original):
            self._reach(function)
            for place, nb_type in enumerate(function.argument_types):
                self._py_types[function, place] |= self._trusted_py_types(nb_type, None, (function, place))

    def _versions_of(self, original: Any) -> list[TypedFunction]:
        return [each for each in self._program.functions if self._program.originals.get(each.function) is original]

    def _reach(self, function: TypedFunction) -> None:
        if function not in self._reached:
            self._reached.append(function)

    def _call_dispatcher(self, op: Operation, dispatcher: Any) -> None:
        original = self._program.originals.get(dispatcher.py_func)
        if original is None:
            raise _unknown_operation(dispatcher)
        is_engine = is_known(original) and any(
            isinstance(nb_type, types.Record) for each in self._versions_of(original) for nb_type in each.types.values()
        )
        if is_engine or (not self._versions_of(original) and is_cardsims(original)):
            self._call_trusted(op, original)
        else:
            self._call_own(op, original)

    def _call_own(self, op: Operation, original: Any) -> None:
        code, keywords = original.__code__, op.instruction.keywords
        if code.co_flags & (inspect.CO_VARARGS | inspect.CO_VARKEYWORDS):
            raise Unsupported(f"{original.__name__} takes any number of arguments", "Give it plain parameters")
        places = [*range(len(op.operands) - len(keywords)), *map(code.co_varnames.index, keywords)]
        versions = self._versions_of(original)
        # Numba also compiles versions for types that it then finds to be too narrow, and never calls those.
        given = list(zip(places, op.nb_types, strict=True))
        called = [each for each in versions if all(_same_type(each.argument_types[at], nb) for at, nb in given)]
        for function in called or versions:
            self._reach(function)
            for place, py_types in zip(places, op.operands, strict=True):
                self._py_types[function, place] |= py_types
            op.result |= self._py_types[function, _RESULT]

    def _make_named_tuple(self, op: Operation, as_tuple: Any) -> None:
        py.check_tuple_class(as_tuple)
        made = self._fill_fields(op, self._program.original_constant(as_tuple), as_tuple._fields)
        for name, default in as_tuple._field_defaults.items():
            default = self._program.original_constant(default)
            if (key := (op.instruction, name)) not in self._constants:
                self._constants[key] = py.py_types_of(default)
            place = as_tuple._fields.index(name)
            if name not in op.instruction.keywords and place >= len(op.positional):
                made[place] |= self._constants[key]

    def _fill_fields(self, op: Operation, cls: Any, names: Sequence[str]) -> list[PyTypes]:
        fields = op.give(cls, fields=[set() for _ in names], names=tuple(names)).fields or []
        places = [*range(len(op.positional)), *map(names.index, op.instruction.keywords)]
        for place, py_types in zip(places, op.operands, strict=True):
            fields[place] |= py_types
        return fields

    # Members of views, of moves and of dataclasses.

    def _member(self, op: Operation) -> Any:
        """Return the method, property or annotation that a struct or a dataclass has under this name, if any."""
        name, owner = op.method or op.instruction.detail, op.nb_type_of(0)
        classes = {each.cls for each in containers(op.operands[0])}
        if isinstance(owner, StructType):
            if classes - {owner.python_class}:
                raise Unsupported(f"a plain tuple has no {name}", f"Make it a {owner.python_class.__name__}")
            return getattr(owner.python_class, name, None) or vars(owner.python_class)["__dataclass_fields__"][name]
        if isinstance(owner, types.BaseNamedTuple) and name not in owner.fields and len(classes) == 1:
            member = getattr(classes.pop(), name, None)
            return member if isinstance(member, property) or inspect.isfunction(member) else None
        return None

    def _call_member(self, op: Operation, member: Any) -> None:
        member = getattr(member, "fget", member)
        if not isinstance(op.nb_type_of(0), StructType):
            return self._call_own(op, member)
        if inspect.isfunction(member):
            return self._call_trusted(op, member)
        for each in containers(op.operands[0]):
            if op.instruction.detail in each.names:
                op.result |= (each.fields or [])[each.names.index(op.instruction.detail)]
            op.result |= each.items
            if not (each.names and op.result):
                op.result |= self._trusted_py_types(op.result_nb_type, getattr(member, "type", None), op.instruction)
        return None

    # The functions of cardsim and of a game's engine, whose tests compare their two meanings.

    def _call_trusted(self, op: Operation, function: Any) -> None:
        for nb_type in op.nb_types:
            if isinstance(nb_type, types.Dispatcher):
                original = self._program.originals.get(nb_type.dispatcher.py_func)
                if original is None:
                    raise _unknown_operation(nb_type.dispatcher)
                self.enter_from_outside(original)
        annotation = bits.BitSet if function in allowlist.GIVE_BIT_SETS else function.__annotations__.get("return")
        py_types = self._trusted_py_types(op.result_nb_type, annotation, function)
        for each in containers(py_types) if isinstance(op.result_nb_type, StructType) else ():
            each.items |= {cls for given in op.operands for cls in given & py.NUMBERS if issubclass(cls, np.integer)}
        op.result |= py_types

    def _trusted_py_types(self, nb_type: Any, annotation: Any, place: object) -> PyTypes:
        if isinstance(nb_type, types.Optional):
            return {NoneType} | self._trusted_py_types(nb_type.type, annotation, place)
        if isinstance(nb_type, types.Integer):
            return (py.BIT_SETS & {each for each in get_args(annotation)[1:] if isinstance(each, type)}) or {int}
        for nb_class, cls in ((types.Boolean, bool), (types.Float, float), (types.NoneType, NoneType)):
            if isinstance(nb_type, nb_class):
                return {cls}
        if isinstance(nb_type, types.Omitted):
            return set()
        if isinstance(nb_type, StructType):
            made = Container(nb_type.python_class)
            if isinstance(nb_type, types.IterableType):
                made.items = self._trusted_py_types(nb_type.iterator_type.yield_type, None, place)
        elif isinstance(nb_type, types.Array) and not isinstance(nb_type, types.NestedArray):
            made = Container(np.ndarray, {py.numpy_class(nb_type.dtype)}, dimensions=nb_type.ndim)
        elif isinstance(nb_type, types.BaseTuple):
            made = Container(tuple, fields=[self._trusted_py_types(each, None, (place, nb_type)) for each in nb_type])
        elif isinstance(nb_type, types.IteratorType):
            made = Container(Iterator, self._trusted_py_types(nb_type.yield_type, None, place))
        else:
            raise Unsupported("it reads the inside of a game's state", "Read it through the view")
        return {self._made.setdefault((place, nb_type), made)}


def _same_type(declared: Any, given: Any) -> bool:
    return bool(types.unliteral(present(declared)) == types.unliteral(present(getattr(given, "this", given))))


def _unknown_operation(operation: Any) -> Unsupported:
    if operation == "try":
        return Unsupported(*TRY_CATCHES_GUARDS)
    if operation == "Yield":
        return Unsupported("it is a generator", "Return a list")
    if type(operation).__module__.startswith("numba.") and hasattr(operation, "__name__"):
        return Unsupported(f"{operation.__name__} is compiled by Numba with its own meaning", "Leave out its decorator")
    return Unsupported(f"{title_of(operation)} is not among the operations that compile for these values")


def _refuse_early_reads(function: TypedFunction) -> None:
    """Refuse a read that may precede the variable's assignment, unless `definite_assignment.py` has guarded it."""
    code = function.function.__code__
    for name, line in function.read_before_set.items():
        if f"_set_{name}" not in (*code.co_varnames, *code.co_cellvars):
            raise NotAllowed("a variable may be read before it is set", "Give it a value first", code.co_filename, line)
