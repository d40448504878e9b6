"""Base classes that give a struct some of Python's protocols in compiled code too: a sequence's, order, and calls.

A subclass supplies a few private methods, and both Python's special methods and Numba's operators are made of those.
"""

import ctypes
import operator
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl
from numba.extending import lower_builtin, models, overload, overload_method, register_model

from simulator.jit import intrinsics
from simulator.jit.code_digest import definitions
from simulator.jit.compiling import INLINED, OVERLOAD_OPTIONS, Function, compiled, is_whole, record_type
from simulator.jit.structs import StructType, numba_type

Item = TypeVar("Item")

_WORD = ir.IntType(64)


class _SequenceType(StructType, types.IterableType):
    @property
    def iterator_type(self) -> "_IteratorType":
        return _IteratorType(self)


class _IteratorType(types.SimpleIteratorType):
    def __init__(self, sequence: _SequenceType) -> None:
        self.sequence = sequence
        super().__init__(f"iter({sequence})", numba_type(item_class(sequence.python_class)))


class _CallableType(StructType):
    """Numba calls a value through its attribute `__call__`, and lowers that call by the value's type."""

    def __init_subclass__(cls) -> None:
        lower_builtin(cls, cls, types.BaseTuple)(_emit_call)


class StructSequence(Generic[Item]):
    """A struct that is a sequence. A loop runs through the items that it had when the loop began.

    A subclass gives these methods, and may replace `_has_any` and `_holds` by faster ones:

        _size()             returns the number of items
        _at(position)       returns the item at a position, which is known to exist
        _put(position, x)   optional: replaces that item
        _numbers(buffer)    returns a bit set and a count. The items are numbered by the members of that set, and
                            then by so many of `buffer.numbers`. `_Buffer` is the buffer's class.
        _item(number)       returns the item of a number. Its annotation must be `int` or a struct class.
    """

    __numba_type__: ClassVar[type] = _SequenceType
    _Buffer: ClassVar[type[ctypes.Structure]]

    if TYPE_CHECKING:

        def _size(self) -> int: ...
        def _at(self, position: int) -> Item: ...
        def _put(self, position: int, value: Any) -> None: ...
        def _numbers(self, buffer: Any) -> tuple[int, int]: ...
        def _item(self, number: int) -> Item: ...

    def _has_any(self) -> bool:
        return self._size() > 0

    def _holds(self, wanted: Any) -> bool:
        for item in self:  # noqa: SIM110 - Numba takes no generator
            if item == wanted:
                return True
        return False

    def _position(self, position: int) -> int:
        size = self._size()
        position = whole(position) + size if position < 0 else whole(position)
        if not 0 <= position < size:
            raise IndexError("there is nothing at that position")
        return position

    def __len__(self) -> int:
        return self._size()

    def __bool__(self) -> bool:
        return self._has_any()

    def __contains__(self, wanted: object) -> bool:
        return self._holds(wanted)

    def __getitem__(self, position: Any) -> Any:
        return list(self)[position] if isinstance(position, slice) else self._at(self._position(position))

    def __setitem__(self, position: int, value: Any) -> None:
        if not hasattr(self, "_put"):
            raise TypeError(f"an item of {self} cannot be assigned to")
        self._put(self._position(position), value)

    def __iter__(self) -> Iterator[Item]:
        buffer: Any = self._Buffer()
        bits, count = self._numbers(buffer)
        numbers, bits = [], bits % 2**64
        while bits:
            numbers.append((bits & -bits).bit_length() - 1)
            bits &= bits - 1
        return map(self._item, numbers + buffer.numbers[:count])

    def __add__(self, other: Any) -> list[Item]:
        return [*self, *other] if isinstance(other, list | StructSequence) else NotImplemented

    def __radd__(self, other: Any) -> list[Item]:
        return [*other, *self] if isinstance(other, list) else NotImplemented

    def __getattr__(self, name: str) -> Any:
        if name == "index":  # as a method it would be offered to Numba, but desugaring makes a loop of it
            return list(self).index
        raise AttributeError(f"{type(self).__name__} has no attribute {name!r}", name=name, obj=self)


def item_class(sequence: Any) -> Any:
    """Return the class of the items of a `StructSequence`, or of its class."""
    return sequence._item.__annotations__["return"]


class OrderedStruct:
    """A struct whose values are ordered by the number that its method `_key` returns."""

    if TYPE_CHECKING:

        def _key(self) -> int: ...

    def __lt__(self, other: Any) -> bool:
        return self._key() < other._key() if type(other) is type(self) else NotImplemented

    def __le__(self, other: Any) -> bool:
        return self._key() <= other._key() if type(other) is type(self) else NotImplemented


class CallableStruct:
    """A struct that can be called, with the effect of its method `_call`. Arguments are given by position."""

    __numba_type__: ClassVar[type] = _CallableType

    def __call__(self, *arguments: Any) -> Any:
        return self._call(*arguments)  # type: ignore[attr-defined]


@intrinsics.identity
def whole(number: int) -> int:
    """Return a whole number as an int. For anything else, such as a float, Python raises and nothing compiles."""
    return int(operator.index(number))


def for_instances_of(cls: type, special: Callable[..., Any]) -> Callable[[Function], Function]:
    """Return a decorator that compiles a function, and calls `special` instead if its last argument is a `cls`."""

    def register(general: Function) -> Function:
        def choose(*arguments: Any) -> Any:
            return (special if isinstance(arguments[-1], cls) else general)(*arguments)

        overload(choose, **OVERLOAD_OPTIONS)(lambda *given: spread(special if _is_a(given[-1], cls) else general))
        definitions[choose] = general, special
        return choose  # type: ignore[return-value]

    def spread(function: Callable[..., Any]) -> Callable[..., Any]:
        inner = compiled(function)
        return lambda *given: inner(*given)

    return register


def _is_a(nb_type: Any, cls: type) -> bool:
    return isinstance(nb_type, StructType) and issubclass(nb_type.python_class, cls)


def _overload(operation: Any, cls: type, implementation: Callable[..., Any], accepts: Any = lambda *_: True) -> None:
    def choose(*given: Any) -> Any:
        return implementation if _is_a(given[0], cls) and accepts(*given) else None

    choose.__wrapped__ = implementation  # type: ignore[attr-defined]  # Numba reads the signature from it
    overload(operation, jit_options=INLINED, strict=False)(choose)


def _takes_position(items: Any, position: Any, *value: Any) -> bool:
    return is_whole(position)


_overload(len, StructSequence, lambda items: items._size())
_overload(bool, StructSequence, lambda items: items._has_any())
_overload(operator.not_, StructSequence, lambda items: not items._has_any())
_overload(operator.contains, StructSequence, lambda items, wanted: items._holds(wanted))
_overload(operator.getitem, StructSequence, lambda items, at: items._at(items._position(at)), _takes_position)
_overload(operator.setitem, StructSequence, lambda items, at, x: items._put(items._position(at), x), _takes_position)
_overload(operator.lt, OrderedStruct, lambda left, right: left._key() < right._key(), operator.eq)
_overload(operator.le, OrderedStruct, lambda left, right: left._key() <= right._key(), operator.eq)
_overload(operator.gt, OrderedStruct, lambda left, right: left._key() > right._key(), operator.eq)
_overload(operator.ge, OrderedStruct, lambda left, right: left._key() >= right._key(), operator.eq)


@overload(operator.getitem, **OVERLOAD_OPTIONS)
def _slice_as_list(items: Any, part: Any) -> Any:
    if _is_a(items, StructSequence) and isinstance(part, types.SliceType):
        return lambda items, part: [item for item in items][part]  # noqa: C416 - Numba's list() takes no struct
    return None


def _call_method(context: Any, builder: Any, name: str, nb_types: Sequence[Any], values: Sequence[Any]) -> Any:
    method = context.typing_context.resolve_getattr(nb_types[0], name)
    signature = method.get_call_type(context.typing_context, tuple(nb_types[1:]), {})
    return context.get_function(method, signature)(builder, values)


@overload_method(_CallableType, "__call__", jit_options=INLINED, strict=False)
def _type_call(callee: Any, *arguments: Any) -> Any:
    return lambda callee, *arguments: callee._call(*arguments)


def _emit_call(context: Any, builder: Any, signature: Any, arguments: Sequence[Any]) -> Any:
    callee, given = signature.args
    return _call_method(context, builder, "__call__", [callee, *given], arguments)


@register_model(_IteratorType)
class _IteratorModel(models.StructModel):
    def __init__(self, manager: Any, nb_type: _IteratorType) -> None:
        counters = [(name, types.EphemeralPointer(types.int64)) for name in ("bits", "position")]
        buffer = types.CPointer(types.int16)
        super().__init__(
            manager, nb_type, [("sequence", nb_type.sequence), *counters, ("count", types.int64), ("numbers", buffer)]
        )


@lower_builtin("getiter", _SequenceType)
def _emit_iterator(context: Any, builder: Any, signature: Any, arguments: Sequence[Any]) -> Any:
    buffer_type = record_type(signature.args[0].python_class._Buffer)
    with builder.goto_entry_block():
        buffer = builder.alloca(context.get_data_type(buffer_type))
    buffer.align = 32
    found = _call_method(context, builder, "_numbers", [signature.args[0], buffer_type], [arguments[0], buffer])
    bits, count = cgutils.unpack_tuple(builder, found, 2)
    iterator = context.make_helper(builder, signature.return_type)
    iterator.sequence, iterator.count = arguments[0], count
    iterator.bits = cgutils.alloca_once_value(builder, bits)
    iterator.position = cgutils.alloca_once_value(builder, _WORD(0))
    iterator.numbers = builder.bitcast(buffer, ir.IntType(16).as_pointer())
    return iterator._getvalue()


@lower_builtin("iternext", _IteratorType)
@iternext_impl(RefType.UNTRACKED)
def _emit_next(context: Any, builder: Any, signature: Any, arguments: Sequence[Any], result: Any) -> None:
    iterator = context.make_helper(builder, signature.args[0], arguments[0])
    bits, position = builder.load(iterator.bits), builder.load(iterator.position)
    has_bit = builder.icmp_unsigned("!=", bits, _WORD(0))
    result.set_valid(is_valid := builder.or_(has_bit, builder.icmp_signed("<", position, iterator.count)))
    number = cgutils.alloca_once(builder, _WORD)
    with builder.if_then(is_valid, likely=True):
        with builder.if_else(has_bit) as (from_bits, from_buffer):
            with from_bits:
                builder.store(builder.cttz(bits, cgutils.true_bit), number)
                builder.store(builder.and_(bits, builder.sub(bits, _WORD(1))), iterator.bits)
            with from_buffer:
                builder.store(builder.sext(builder.load(builder.gep(iterator.numbers, [position])), _WORD), number)
                builder.store(builder.add(position, _WORD(1)), iterator.position)
        nb_types, values = [signature.args[0].sequence, types.int64], [iterator.sequence, builder.load(number)]
        result.yield_(_call_method(context, builder, "_item", nb_types, values))
