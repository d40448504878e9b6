"""Numba's lowering with guards on integer overflow and on `math`. A guard that fails raises `GuardFailure`.

Runs stored by version 1.1 replay with only these guards. A new one goes in `strategies/translation/guards.py`.
"""

import functools
import operator
from typing import Any

from llvmlite import ir as llvm
from numba import types
from numba.core import cgutils, ir
from numba.core.compiler_machinery import register_pass
from numba.core.errors import TypingError
from numba.core.lowering import Lower
from numba.core.typed_passes import NativeLowering

from simulator.jit.assumptions import require_attributes
from simulator.jit.pipelines import replace_passes
from simulator.jit.structs import present

require_attributes(NativeLowering, "lowering_class")
require_attributes(Lower, "lower_inst", "lower_binop", "lower_call")

_WORD = llvm.IntType(64)
_IN_PLACE = {
    operator.iadd: operator.add,
    operator.isub: operator.sub,
    operator.imul: operator.mul,
    operator.ipow: operator.pow,
    operator.ilshift: operator.lshift,
    operator.irshift: operator.rshift,
}
_WITH_OVERFLOW = {operator.add: "sadd", operator.sub: "ssub", operator.mul: "smul"}
_KEEP_LOW_BITS = {*_WITH_OVERFLOW, operator.lshift, operator.xor, operator.or_}
_WIDTHS = (types.Boolean, types.Integer, types.Float)

WOULD_DIFFER = "compiled, it would differ: "
TOO_LARGE = "a whole number needs more than 64 bits. Keep it smaller, with % or &, or use a float"
_NEGATIVE_POWER = "a whole number to a negative power is 0 when compiled. Make the base a float, as in 2.0 ** -n"
_FAR_SHIFT = "a shift is by less than 0 or more than 63 places. Keep it between them"
_NO_RESULT = "a function of math has no finite result. Check its argument first"


class GuardFailure(Exception):
    """Compiled code stopped where it would differ from Python. Its arguments are the cause, and perhaps a place."""


class GuardedLower(Lower):
    """Numba's `Lower`, with the guards."""

    def _stop_if(self, condition: Any, cause: str) -> None:
        """Emit a guard. It gives its line within the function, since equal code from other files shares the code."""
        function = self.func_ir.func_id
        place = int(function.func_qualname.rpartition("_")[2]), self.loc.line - function.code.co_firstlineno
        with cgutils.if_unlikely(self.builder, condition):
            self.return_exception(GuardFailure, (cause, *place), loc=self.loc)

    def _refuse(self, cause: str) -> None:
        raise TypingError(WOULD_DIFFER + cause, loc=self.loc)

    def _value(self, variable: Any, nb_type: Any) -> Any:
        return self.context.cast(self.builder, self.loadvar(variable.name), self.typeof(variable.name), nb_type)

    @functools.cached_property
    def _masked(self) -> set[int]:
        """The ids of the sums and products of which only low bits are kept, as in a hash. These may wrap."""
        steps = {
            statement.target.name: statement.value
            for block in self.blocks.values()
            for statement in block.find_insts(ir.Assign)
            if statement.target.is_temp and getattr(statement.value, "op", "") == "binop"
        }
        masked: set[int] = set()

        def mask(variable: Any) -> None:
            if (statement := steps.get(variable.name)) is not None and statement.fn in _KEEP_LOW_BITS:
                masked.add(id(statement))
                mask(statement.lhs)
                if statement.fn is not operator.lshift:
                    mask(statement.rhs)

        for block in self.blocks.values():
            for statement in block.find_exprs("binop"):
                number = getattr(self.typeof(statement.rhs.name), "literal_value", 0)
                is_mask = isinstance(number, int) and 0 < number < 2**63
                is_modulus = is_mask and statement.fn is operator.mod and number.bit_count() == 1
                if is_modulus or (is_mask and statement.fn is operator.and_):
                    mask(statement.lhs)
        return masked

    def lower_binop(self, result_type: Any, statement: Any, operation: Any) -> Any:
        plain, signature = _IN_PLACE.get(operation, operation), self.fndesc.calltypes[statement]
        nb_types = [present(self.typeof(side.name)) for side in (statement.lhs, statement.rhs)]
        if plain in (operator.is_, operator.is_not) and all(isinstance(nb_type, types.Number) for nb_type in nb_types):
            self._refuse("`is` asks whether two numbers are one object, and a rank from a view is no Rank. Write ==")
        are_whole = all(isinstance(nb_type, types.Integer | types.Boolean) for nb_type in nb_types)
        if are_whole and signature.return_type == types.int64 and plain in _IN_PLACE.values():
            left, right = (self._value(side, types.int64) for side in (statement.lhs, statement.rhs))
            if (result := self._guard_whole(plain, left, right, id(statement) in self._masked)) is not None:
                return self.context.cast(self.builder, result, types.int64, result_type)
        return super().lower_binop(result_type, statement, operation)

    def _guard_whole(self, operation: Any, left: Any, right: Any, may_wrap: bool) -> Any:
        """Emit the guards of an integer operation, and return its result if they have worked that out."""
        builder = self.builder
        if operation in _WITH_OVERFLOW:
            pair = getattr(builder, f"{_WITH_OVERFLOW[operation]}_with_overflow")(left, right)
            if not may_wrap:
                self._stop_if(builder.extract_value(pair, 1), TOO_LARGE)
            return builder.extract_value(pair, 0)
        if operation is operator.pow:
            self._stop_if(builder.icmp_signed("<", right, _WORD(0)), _NEGATIVE_POWER)
            signature = types.boolean(types.int64, types.int64)
            too_large = self.context.compile_internal(builder, _power_is_too_large, signature, [left, right])
            self._stop_if(too_large, TOO_LARGE)
            return None
        self._stop_if(builder.icmp_unsigned(">", right, _WORD(63)), _FAR_SHIFT)
        if operation is operator.lshift and not may_wrap:
            self._stop_if(builder.icmp_signed("!=", builder.ashr(builder.shl(left, right), right), left), TOO_LARGE)
        return None

    def lower_inst(self, statement: Any) -> None:
        if isinstance(statement, ir.SetItem | ir.StaticSetItem):
            self._check_stored(self.typeof(statement.target.name), self.typeof(statement.value.name))
        super().lower_inst(statement)

    def _check_stored(self, container: Any, value: Any) -> None:
        if isinstance(container, types.List | types.ListType | types.DictType):
            held = container.value_type if isinstance(container, types.DictType) else container.dtype
            if _is_truncated(present(value), held):
                self._refuse(
                    f"a list or dict that starts with {held} values would cut the {value} stored in it. "
                    "Start it with floats, as in [0.0] * 15"
                )

    def lower_call(self, result_type: Any, statement: Any) -> Any:
        callee, signature = self.typeof(statement.func.name), self.fndesc.calltypes[statement]
        function = getattr(callee, "typing_key", None)
        if isinstance(callee, types.BoundFunction) and statement.args and method_name(function) in ("append", "insert"):
            self._check_stored(callee.this, self.typeof(statement.args[-1].name))
        takes_float = bool(statement.args) and isinstance(self.typeof(statement.args[0].name), types.Float)
        if takes_float and signature.return_type == types.int64 and _makes_whole(function):
            size = self._value(statement.args[0], types.float64)
            below = self.builder.fcmp_ordered("<", size, size.type(2**63))
            above = self.builder.fcmp_ordered(">", size, size.type(-(2**63)))
            self._stop_if(self.builder.not_(self.builder.and_(below, above)), TOO_LARGE)
        result = super().lower_call(result_type, statement)
        if getattr(function, "__module__", "") == "math" and result_type == types.float64:
            is_not_finite = self.builder.fcmp_unordered("!=", self.builder.fsub(result, result), result.type(0))
            self._stop_if(is_not_finite, _NO_RESULT)
        return result


def method_name(key: Any) -> str:
    """Return the name of a bound function, given its typing key."""
    return str(key[-1] if isinstance(key, tuple) else key).rpartition(".")[2]


def _makes_whole(function: Any) -> bool:
    return function is int or function is round or getattr(function, "__module__", "") == "math"


def _is_truncated(value: Any, held: Any) -> bool:
    if isinstance(value, types.BaseTuple) and isinstance(held, types.BaseTuple):
        return any(map(_is_truncated, value, held))
    if isinstance(value, types.List):  # it replaces a slice, or is a row
        return _is_truncated(value.dtype, getattr(held, "dtype", held))
    widths = [place for nb_type in (value, held) for place, width in enumerate(_WIDTHS) if isinstance(nb_type, width)]
    return len(widths) == 2 and widths[0] > widths[1]


def _power_is_too_large(base: int, exponent: int) -> bool:
    return abs(float(base)) ** exponent >= 2.0**63


@register_pass(mutates_CFG=True, analysis_only=False)
class _GuardedLowering(NativeLowering):
    _name = "cardsim_guarded_lowering"
    lowering_class = GuardedLower


@functools.cache
def guarded(pipeline: Any) -> type:
    """Return a pipeline like this one, with only these guards, for functions whose qualified names end in a number."""

    class GuardedCompiler(pipeline):
        def define_pipelines(self) -> list[Any]:
            return replace_passes(super().define_pipelines(), {NativeLowering: [_GuardedLowering]})

    return GuardedCompiler
