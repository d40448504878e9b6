"""Numba's typed IR of a function as plain data, and a pipeline that guards or replaces its instructions."""

import math
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from llvmlite import ir as llvm
from numba import types
from numba.core import analysis, cgutils, ir
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.typed_passes import NativeLowering, NopythonRewrites, NopythonTypeInference
from numba.core.untyped_passes import MakeFunctionToJitFunction, ReconstructSSA
from numba.extending import is_jitted

from simulator.jit.assumptions import require_attributes
from simulator.jit.compiling import primitive
from simulator.jit.guards import GuardedLower, method_name
from simulator.jit.pipelines import replace_passes
from simulator.jit.structs import present

RESULT = -1  # in place of an operand's position
LARGEST_EXACT = 2**53 - 1  # a double holds every whole number up to here

_DOUBLE, _SINGLE = llvm.DoubleType(), llvm.FloatType()
_COPIES = {"cast", "phi", "pair_first", "null", "undef"}
# Words for the calls that Numba itself puts in place of np.array([... for ...]), by module and name.
_NUMBAS_OWN = {
    ("numba.cpython.rangeobj", "length_of_iterator"): "length_of_iterator",
    ("numba.core.inline_closurecall", "length_of_iterator"): "length_of_iterator",
    ("numba.np.unsafe.ndarray", "empty_inferred"): "array_from_loop",
}
_WITHOUT_EFFECT_ON_PLAY = (ir.Jump, ir.Branch, ir.Del, ir.PopBlock, ir.Print, ir.Raise, ir.StaticRaise, ir.DynamicRaise)


@dataclass(frozen=True, eq=False)
class Instruction:
    """One operation on variables, which are given by name.

    `operation` is a function, a method's name such as ".append" (its owner is the first operand), Numba's type for
    anything else that is called, or a word such as "constant". `detail` is a constant, an attribute or a fixed index.
    """

    operation: Any
    line: int
    target: str | None = None
    operands: tuple[str, ...] = ()
    keywords: tuple[str, ...] = ()  # the names of the last operands
    detail: Any = None
    is_in_place: bool = False
    starred: str | None = None


@dataclass(eq=False)
class TypedFunction:
    """A function as it was compiled for one list of argument types."""

    function: Any
    argument_types: Sequence[Any]
    types: Mapping[str, Any]
    instructions: Sequence[Instruction]
    read_before_set: Mapping[str, int]  # variables that some path reads before it sets them, and a line that reads each


@dataclass(frozen=True)
class Bounds:
    """A guard: each number in an operand, or in a tuple that is one, lies from `low` to `high`. NaN does not."""

    low: float
    high: float
    cause: str
    position: int | None = None  # None stands for every operand
    among: Any = types.Number
    allows_infinity: bool = False
    needs_single_precision: bool = False


@dataclass
class Instrumentation:
    """What is added to an instruction. `checks` and `replacement` are compiled functions that take its operands."""

    bounds: list[Bounds] = field(default_factory=list)
    checks: list[Callable[..., Any]] = field(default_factory=list)
    replacement: Callable[..., Any] | None = None
    may_round: bool = False  # Python, too, turns its whole operands into floats


class Instrumenter(Protocol):
    """The callbacks through which the pipeline reports each function, and asks how to instrument it."""

    inexact_conversion: str  # the cause to give when a conversion would change a number

    def begin(self, function: Any) -> None:
        """Take note that Numba starts to compile a function."""

    def record(self, typed: TypedFunction) -> None:
        """Take note of a function whose types have been inferred."""

    def adopt(self, inner: Any, outer: Any) -> None:
        """Take note that `inner` is defined inside `outer`."""

    def instrumentation(self, function: Any, instruction: Instruction, nb_types: Mapping[str, Any]) -> Instrumentation:
        """Return how to compile an instruction, given the Numba type of each variable."""

    def exception(self, function: Any, line: int, cause: str) -> tuple[type, tuple[Any, ...]]:
        """Return the class and the arguments of the exception that a guard at this line raises."""


def _instruction_of(statement: Any, nb_types: Mapping[str, Any]) -> Instruction | None:
    line = statement.loc.line
    match statement:
        case ir.Assign(value=ir.Expr() as expression):
            return Instruction(line=line, target=statement.target.name, **_parts_of(expression, nb_types))
        case ir.Assign(value=ir.Var() as source):
            return Instruction("copy", line, statement.target.name, _names(source))
        case ir.Assign(value=ir.Arg() as argument):
            return Instruction("argument", line, statement.target.name, detail=argument.index)
        case ir.Assign(value=ir.Const() | ir.Global() | ir.FreeVar() as constant):
            return Instruction("constant", line, statement.target.name, detail=constant.value)
        case ir.Return():
            return Instruction("return", line, operands=_names(statement.value))
        case ir.SetItem() | ir.StaticSetItem():
            key = statement.index if isinstance(statement, ir.SetItem) else statement.index_var
            return Instruction(operator.setitem, line, operands=_names(statement.target, key, statement.value))
        case ir.TryRaise() | ir.StaticTryRaise():
            return Instruction("try", line)
        case ir.DelItem():
            return Instruction(operator.delitem, line, operands=_names(statement.target, statement.index))
    if isinstance(statement, _WITHOUT_EFFECT_ON_PLAY):
        return None
    return Instruction(type(statement.value if isinstance(statement, ir.Assign) else statement).__name__, line)


def _parts_of(expression: Any, nb_types: Mapping[str, Any]) -> dict[str, Any]:
    match expression.op:
        case "binop":
            return {"operation": expression.fn, "operands": _names(expression.lhs, expression.rhs)}
        case "inplace_binop":
            operands = _names(expression.lhs, expression.rhs)
            return {"operation": expression.immutable_fn, "operands": operands, "is_in_place": True}
        case "unary":
            return {"operation": expression.fn, "operands": _names(expression.value)}
        case "getattr":
            return {"operation": "attribute", "operands": _names(expression.value), "detail": expression.attr}
        case "getitem":
            return {"operation": operator.getitem, "operands": _names(expression.value, expression.index)}
        case "static_getitem":
            operands = _names(expression.value, expression.index_var)
            return {"operation": operator.getitem, "operands": operands, "detail": expression.index}
        case "build_map":
            return {"operation": "build_map", "operands": _names(*(each for pair in expression.items for each in pair))}
        case "call":
            return _parts_of_call(expression, nb_types[expression.func.name])
    operation = "copy" if expression.op in _COPIES else expression.op
    return {"operation": operation, "operands": _names(*expression.list_vars())}


def _parts_of_call(call: Any, callee: Any) -> dict[str, Any]:
    keywords = dict(call.kws)
    operation, operands = callee, _names(*call.args, *keywords.values())
    if isinstance(callee, types.BoundFunction):
        operation, operands = f".{method_name(callee.typing_key)}", (call.func.name, *operands)
    elif isinstance(callee, types.Function):
        operation = callee.typing_key
        module, name = getattr(operation, "__module__", ""), getattr(operation, "__name__", "")
        if module == "_operator":  # Numba lowers this otherwise than the operator itself
            operation = f"operator.{name}"
        operation = "try" if module == "numba.core.unsafe.eh" else _NUMBAS_OWN.get((module, name), operation)
    starred = call.vararg and call.vararg.name
    return {"operation": operation, "operands": operands, "keywords": tuple(keywords), "starred": starred}


def _names(*variables: Any) -> tuple[str, ...]:
    return tuple(each.name for each in variables if isinstance(each, ir.Var))


def _statements(function_ir: Any) -> Iterator[Any]:
    return (statement for _, block in sorted(function_ir.blocks.items()) for statement in block.body)


class _Pass(FunctionPass):
    def __init__(self) -> None:
        super().__init__()


@register_pass(mutates_CFG=False, analysis_only=False)
class _InnerFunctions(MakeFunctionToJitFunction):
    """Compiles inner functions that are not inlined with our pipeline. Numba's own would leave out the guards."""

    _name = "cardsim_inner_functions"

    def run_pass(self, state: Any) -> bool:
        assignments = (each for each in _statements(state.func_ir) if isinstance(each, ir.Assign))
        definitions = [each for each in assignments if getattr(each.value, "op", "") == "make_function"]
        has_changed = super().run_pass(state)
        for definition in definitions:
            if isinstance(definition.value, ir.Global) and is_jitted(inner := definition.value.value):
                require_attributes(inner, "_compiler")
                require_attributes(inner._compiler, "pipeline_class")
                inner._compiler.pipeline_class = state.instrumented_class
                inner.targetoptions.update(boundscheck=True, no_cpython_wrapper=True, no_cfunc_wrapper=True)
                state.instrumented_class.instrumenter.adopt(inner.py_func, state.func_id.func)
        return has_changed


@register_pass(mutates_CFG=False, analysis_only=True)
class _FindEarlyReads(_Pass):
    _name = "cardsim_find_early_reads"

    def run_pass(self, state: Any) -> bool:
        blocks = state.func_ir.blocks
        uses = analysis.compute_use_defs(blocks)
        graph = analysis.compute_cfg_from_blocks(blocks)
        live = {label: set(names) for label, names in uses.usemap.items()}  # Numba's own map leaves out unset names
        size = -1
        while size != (size := sum(map(len, live.values()))):
            for label in sorted(blocks, reverse=True):
                for successor, _ in graph.successors(label):
                    live[label] |= live[successor] - uses.defmap[label]
        early = live[min(blocks)]
        state.read_before_set = {
            variable.name: statement.loc.line
            for statement in _statements(state.func_ir)
            for variable in statement.list_vars()
            if variable.name in early
        }
        return False


@register_pass(mutates_CFG=False, analysis_only=True)
class _Record(_Pass):
    _name = "cardsim_record"

    def run_pass(self, state: Any) -> bool:
        nb_types = dict(state.typemap)
        instructions = [*filter(None, (_instruction_of(each, nb_types) for each in _statements(state.func_ir)))]
        state.typed = TypedFunction(state.func_id.func, state.args, nb_types, instructions, state.read_before_set)
        state.metadata["instrumenter"] = state.instrumented_class.instrumenter
        state.instrumented_class.instrumenter.record(state.typed)
        return False


@register_pass(mutates_CFG=True, analysis_only=False)
class _FuseOnlyDoubles(NopythonRewrites):
    """Fuses array expressions only on doubles: between its steps Numba's scalar types are otherwise not NumPy's."""

    _name = "cardsim_fuse_only_doubles"

    def run_pass(self, state: Any) -> bool:
        for each in state.typed.instructions:
            is_elementwise = getattr(each.operation, "__module__", "") == "_operator" or hasattr(each.operation, "nin")
            result = state.typed.types.get(each.target)
            is_fused = is_elementwise and each.operation is not operator.getitem and isinstance(result, types.Array)
            if is_fused and result.dtype != types.float64:
                return False
        return super().run_pass(state)


class _InstrumentedLower(GuardedLower):
    """Lowers each instruction with its instrumentation, and guards every implicit conversion."""

    context: Any

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self._instrumenter: Instrumenter = self.metadata["instrumenter"]
        self._guards_conversions = False
        self.context = self.context.subtarget()
        self._unguarded_cast, self.context.cast = self.context.cast, self._guarded_cast

    def _stop_if(self, condition: Any, cause: str) -> None:
        cls, arguments = self._instrumenter.exception(self.func_ir.func_id.func, self.loc.line, cause)
        with cgutils.if_unlikely(self.builder, condition):
            self.return_exception(cls, arguments, loc=self.loc)

    def _guarded_cast(self, builder: Any, value: Any, source: Any, target: Any) -> Any:
        if self._guards_conversions and builder is self.builder and isinstance(source, types.Number):
            cause = self._instrumenter.inexact_conversion
            if isinstance(target, types.Float) and isinstance(source, types.Integer):
                self._guard(value, source, Bounds(-LARGEST_EXACT, LARGEST_EXACT, cause))
            elif isinstance(target, types.Integer) and (target.bitwidth < 64 or isinstance(source, types.Float)):
                self._guard(value, source, Bounds(target.minval, target.maxval, cause))
        return self._unguarded_cast(builder, value, source, target)

    def _guard(self, value: Any, nb_type: Any, bounds: Bounds) -> None:
        if (outside := self._is_outside(value, nb_type, bounds)) is not None:
            self._stop_if(outside, bounds.cause)

    def _is_outside(self, value: Any, nb_type: Any, bounds: Bounds) -> Any:
        builder = self.builder
        if isinstance(nb_type, types.Optional):
            parts = self.context.make_helper(builder, nb_type, value)
            outside = self._is_outside(parts.data, nb_type.type, bounds)
            return outside and builder.and_(cgutils.as_bool_bit(builder, parts.valid), outside)
        if isinstance(nb_type, types.BaseTuple):
            outside = None
            for place, item in enumerate(nb_type):
                if (part := self._is_outside(builder.extract_value(value, place), item, bounds)) is not None:
                    outside = part if outside is None else builder.or_(outside, part)
            return outside
        if not isinstance(nb_type, bounds.among):
            return None
        if isinstance(nb_type, types.Integer):
            low, high = max(bounds.low, -(2**63)), min(bounds.high, 2**63 - 1)
            if low <= nb_type.minval and nb_type.maxval <= high:
                return None
            number = self._unguarded_cast(builder, value, nb_type, types.int64)
            below = builder.icmp_signed("<", number, number.type(int(low)))
            return builder.or_(below, builder.icmp_signed(">", number, number.type(int(high))))
        number = self._unguarded_cast(builder, value, nb_type, types.float64)
        high = float(bounds.high) if float(bounds.high) <= bounds.high else math.nextafter(bounds.high, 0)
        below = builder.fcmp_unordered("<", number, _DOUBLE(float(bounds.low)))
        outside = builder.or_(below, builder.fcmp_ordered(">", number, _DOUBLE(high)))
        for end in (-math.inf, math.inf) if bounds.allows_infinity else ():
            outside = builder.and_(outside, builder.fcmp_unordered("!=", number, _DOUBLE(end)))
        if bounds.needs_single_precision:
            rounded = builder.fpext(builder.fptrunc(number, _SINGLE), _DOUBLE)
            outside = builder.or_(outside, builder.fcmp_ordered("!=", rounded, number))
        return outside

    def _operand(self, name: str) -> tuple[Any, Any]:
        nb_type = self.typeof(name)
        return self.loadvar(name), nb_type.this if isinstance(nb_type, types.BoundFunction) else nb_type

    def _call(self, function: Callable[..., Any], operands: Sequence[str]) -> tuple[Any, Any]:
        values, nb_types = zip(*map(self._operand, operands), strict=True)
        callee = self.context.typing_context.resolve_value_type(function)
        plain = [types.unliteral(present(nb_type)) for nb_type in nb_types]
        signature = callee.get_call_type(self.context.typing_context, tuple(plain), {})
        given = [self.context.cast(self.builder, *each) for each in zip(values, nb_types, signature.args, strict=False)]
        given += [self.context.get_dummy_value() for _ in signature.args[len(given) :]]  # for defaults of None
        return self.context.get_function(callee, signature)(self.builder, given), signature.return_type

    def lower_inst(self, statement: Any) -> None:
        self._guards_conversions = False
        instruction = _instruction_of(statement, self.fndesc.typemap)
        if instruction is None:
            return super().lower_inst(statement)
        function = self.func_ir.func_id.func
        instrumentation = self._instrumenter.instrumentation(function, instruction, self.fndesc.typemap)
        for bounds in instrumentation.bounds:
            for place, name in enumerate(instruction.operands):
                if bounds.position in (None, place):
                    self._guard(*self._operand(name), bounds)
        for check in instrumentation.checks:
            self._call(check, instruction.operands)
        self._guards_conversions = not instrumentation.may_round
        if instrumentation.replacement:
            value, nb_type = self._call(instrumentation.replacement, instruction.operands)
            target = instruction.target
            self.storevar(self.context.cast(self.builder, value, nb_type, self.typeof(target)), target)
        else:
            super().lower_inst(statement)
        for bounds in instrumentation.bounds:
            if bounds.position == RESULT and instruction.target:
                self._guard(*self._operand(instruction.target), bounds)
        return None


@register_pass(mutates_CFG=True, analysis_only=False)
class _InstrumentedLowering(NativeLowering):
    _name = "cardsim_instrumented_lowering"
    lowering_class = _InstrumentedLower


def instrumented(compiler: Any, by: Instrumenter) -> type:
    """Return a pipeline like `compiler` that reports to `by`, and instruments the code as that says."""
    changes = {
        MakeFunctionToJitFunction: [_InnerFunctions],
        ReconstructSSA: [_FindEarlyReads, ReconstructSSA],
        NopythonTypeInference: [NopythonTypeInference, _Record],
        NopythonRewrites: [_FuseOnlyDoubles],
        NativeLowering: [_InstrumentedLowering],
    }

    class InstrumentedCompiler(compiler):
        instrumenter = by

        def define_pipelines(self) -> list[Any]:
            by.begin(self.state.func_id.func)
            self.state.instrumented_class = InstrumentedCompiler
            return replace_passes(super().define_pipelines(), changes)

    return InstrumentedCompiler


def _emit_power(context: Any, builder: Any, signature: Any, arguments: Sequence[Any]) -> Any:
    function = cgutils.get_or_insert_function(builder.module, llvm.FunctionType(_DOUBLE, [_DOUBLE] * 2), "pow")
    function.attributes.add("nobuiltin")  # LLVM would turn it into products or a root, which round otherwise
    return builder.call(function, arguments)


@primitive(lambda base, exponent: types.float64(types.float64, types.float64), _emit_power)
def c_power(base: float, exponent: float) -> float:
    """Return the power as the C library works it out, which is what Python gives."""
    return math.pow(base, exponent)
