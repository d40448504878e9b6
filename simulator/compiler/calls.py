"""Calls through an address. This is how an engine, compiled once, reaches strategies that it has never seen."""

import ctypes
import dataclasses
import operator
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from numba import types
from numba.core import cgutils

from simulator.compiler.compiling import primitive
from simulator.compiler.structs import field_classes

Answer = TypeVar("Answer")
Record = TypeVar("Record", bound=ctypes.Structure)

_RETURNED, _RAISED = 0, 1  # the status that a function in Numba's calling convention gives


def _emit_call(context: Any, builder: Any, signature: Any, arguments: Sequence[Any]) -> Any:
    address, argument, fallback = arguments
    answer_type, argument_types = signature.return_type, signature.args[1:2]
    function_type = context.call_conv.get_function_type(answer_type, argument_types)
    function = builder.inttoptr(address, function_type.as_pointer())
    status, answer = context.call_conv.call_function(builder, function, answer_type, argument_types, [argument])
    result = cgutils.alloca_once_value(builder, answer)
    with cgutils.if_unlikely(builder, builder.icmp_signed("!=", status.code, status.code.type(_RETURNED))):
        builder.store(fallback, result)
    return builder.load(result)


@primitive(
    lambda address, argument, fallback: types.unliteral(fallback)(types.int64, argument, types.unliteral(fallback)),
    _emit_call,
)
def call(address: int, argument: Any, fallback: Answer) -> Answer:
    """Call the code at `address`. It answers in the type of `fallback`, which is the answer if it raises."""
    raise TypeError("Only compiled code can call an address.")


class Callback:
    """A Python function that compiled code can `call`. It takes a struct, and gives a struct or an integer."""

    def __init__(self, function: Callable[[Any], Any], argument_class: type) -> None:
        self.error: BaseException | None = None
        kinds = field_classes(argument_class).values()

        def enter(answer: Any, _exception: int, *fields: int) -> int:
            try:
                values = (_revive(kind, field) for kind, field in zip(kinds, fields, strict=True))
                for place, number in enumerate(_flatten(function(argument_class(*values)))):
                    answer[place] = number
            except BaseException as error:  # nothing may unwind through machine code
                self.error = error
                return _RAISED
            return _RETURNED

        words = [ctypes.c_int64] * len(kinds)
        self._code = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.POINTER(ctypes.c_int64), ctypes.c_void_p, *words)(enter)
        self.address = ctypes.cast(self._code, ctypes.c_void_p).value or 0


def _revive(kind: Any, field: int) -> Any:
    return field if issubclass(kind, int) else kind.from_address(field)


def _flatten(answer: Any) -> list[int]:
    numbers = vars(answer).values() if dataclasses.is_dataclass(answer) else [answer]
    return [operator.index(number) for number in numbers]


@primitive(
    lambda record: record(record),
    lambda context, builder, signature, arguments: builder.gep(arguments[0], [cgutils.intp_t(1)]),
)
def following(record: Record) -> Record:
    """The next record in the array that holds this one."""
    return type(record).from_address(ctypes.addressof(record) + ctypes.sizeof(record))


def _emit_copy(context: Any, builder: Any, signature: Any, arguments: Sequence[Any]) -> Any:
    cgutils.raw_memcpy(builder, arguments[0], arguments[1], cgutils.intp_t(signature.args[0].size), 1)
    return context.get_dummy_value()


@primitive(lambda into, source: types.none(into, source) if into == source else None, _emit_copy)
def copy_record(into: Record, source: Record) -> None:
    """Overwrite one record with another of its kind."""
    ctypes.memmove(ctypes.addressof(into), ctypes.addressof(source), ctypes.sizeof(source))
