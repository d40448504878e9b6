"""Calls through an address. This is how an engine, compiled once, reaches strategies that it has never seen."""

import ctypes
import dataclasses
import functools
import operator
import pickle
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from numba import types
from numba.core import cgutils

from simulator.jit.compiling import compiled, primitive
from simulator.jit.structs import field_classes

Answer = TypeVar("Answer")

_RETURNED, _RAISED = 0, 1  # the status that a function in Numba's calling convention gives
_EXPECT = cgutils.ir.FunctionType(cgutils.bool_t, [cgutils.bool_t] * 2)
_Result = ctypes.c_int64 * 64  # room for any result that is made of whole numbers


def _emit_attempt(context: Any, builder: Any, signature: Any, arguments: Sequence[Any]) -> Any:
    address, argument, _ = arguments
    answer_type, argument_types = signature.args[2], signature.args[1:2]
    function_type = context.call_conv.get_function_type(answer_type, argument_types)
    function = builder.inttoptr(address, function_type.as_pointer())
    status, answer = context.call_conv.call_function(builder, function, answer_type, argument_types, [argument])
    returned = builder.icmp_signed("==", status.code, status.code.type(_RETURNED))
    expect = cgutils.get_or_insert_function(builder.module, _EXPECT, "llvm.expect.i1")
    usually_returned = builder.call(expect, [returned, cgutils.true_bit])
    return context.make_tuple(builder, signature.return_type, [usually_returned, answer])


def _type_attempt(address: Any, argument: Any, example: Any) -> Any:
    answer = types.unliteral(example)
    return types.Tuple([types.boolean, answer])(types.int64, argument, answer)


@primitive(_type_attempt, _emit_attempt)
def attempt(address: int, argument: Any, example: Answer) -> tuple[bool, Answer]:
    """Call the code at `address`, and return whether it did not raise, and its answer in the type of `example`.

    A tuple as `argument` stands for several arguments.
    """
    raise TypeError("Only compiled code can call an address.")


@compiled
def call(address: int, argument: Any, fallback: Answer) -> Answer:
    """Call the machine code at an address, such as a strategy's. Only compiled code can do this.

    Args:
        address: Where the code lies.
        argument: Its argument, or a tuple of several.
        fallback: A value of the type that the code returns.

    Returns:
        The code's answer, or `fallback` if it raises.
    """
    returned, answer = attempt(address, argument, fallback)
    return answer if returned else fallback


class Callback:
    """A Python function that compiled code can `call`. It takes structs, and returns a struct or an integer.

    Attributes:
        address: What to give `call`.
        error: The last exception that the function raised.
    """

    def __init__(self, function: Callable[..., Any], *argument_classes: type) -> None:
        self.error: BaseException | None = None
        record_at = functools.lru_cache(maxsize=64)(lambda record, address: record.from_address(address))
        shapes = [(each, list(field_classes(each).values())) for each in argument_classes]

        def enter(answer: Any, _exception: int, *fields: int) -> int:
            try:
                left = iter(fields)
                arguments = [
                    make(*[next(left) if issubclass(each, int) else record_at(each, next(left)) for each in classes])
                    for make, classes in shapes
                ]
                for position, number in enumerate(words_of(function(*arguments))):
                    answer[position] = number
            except BaseException as error:  # nothing may unwind through machine code
                self.error = error
                return _RAISED
            return _RETURNED

        words = [ctypes.c_int64] * sum(len(classes) for _, classes in shapes)
        self._code = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.POINTER(ctypes.c_int64), ctypes.c_void_p, *words)(enter)
        self.address = ctypes.cast(self._code, ctypes.c_void_p).value or 0


def words_of(answer: Any) -> list[int]:
    """Return the integers that make up a struct or a tuple, or a list of the one integer."""
    if dataclasses.is_dataclass(answer):
        answer = tuple(vars(answer).values())
    return [operator.index(number) for number in (answer if isinstance(answer, tuple) else [answer])]


class _RaisedRecord(ctypes.Structure):
    """How Numba reports an exception: as a pickle of its class, arguments and place."""

    _fields_ = [("pickle", ctypes.c_void_p), ("size", ctypes.c_int32)]


@functools.cache
def _field_names(struct: Any) -> list[str]:
    return [field.name for field in dataclasses.fields(struct)]


@functools.cache
def _function_at(address: int, words: int) -> Callable[..., int]:
    return ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p, ctypes.c_void_p, *[ctypes.c_int64] * words)(address)


def call_at_address(address: int, size: int, *structs: Any) -> tuple[int, ...] | Exception:
    """Call compiled code from Python with these structs. Return its result's first `size` words, or its exception."""
    fields = [getattr(each, name) for each in structs for name in _field_names(each.__class__)]
    words = [each if isinstance(each, int) else ctypes.addressof(each) for each in fields]
    result, raised = _Result(), ctypes.POINTER(_RaisedRecord)()
    if _function_at(address, len(words))(result, ctypes.byref(raised), *words) == _RETURNED:
        return tuple(result[:size])
    with suppress(Exception):  # not every exception leaves a record that can be read
        exception_class, arguments, _ = pickle.loads(ctypes.string_at(raised.contents.pickle, raised.contents.size))
        return exception_class(*arguments)
    return RuntimeError()
