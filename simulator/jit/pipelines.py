"""Compiler pipelines for Numba that put off optimising until a whole routine is known.

Numba optimises each helper and makes machine code of it, before any caller inlines it. That takes most of the time,
and leaves IR whose loops are already unrolled for bounds that may yet turn out to be constants.
"""

import functools
from collections.abc import Mapping, Sequence
from types import SimpleNamespace
from typing import Any

from llvmlite import binding as llvm
from llvmlite.binding.newpassmanagers import NewPassManager
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.typed_passes import NopythonRewrites
from numba.core.untyped_passes import InlineClosureLikes

from simulator.jit.assumptions import require, require_attributes
from simulator.jit.shared_data import emit_constant_array
from simulator.jit.targets import with_chosen_features

require_attributes(NewPassManager, "_dispose")
require_attributes(Compiler, "compile_extra", "define_pipelines")
require_attributes(
    JITCodeLibrary, "_optimize_functions", "_optimize_final_module", "_finalize_final_module", "_get_module_for_linking"
)

# Globals that Numba fills in at run time, for printing, recursion and addresses of this process.
_NUMBA_GLOBALS = ("NumbaEnv", "numba.unresolved", "numba.dynamic.globals")


def needs_numba_linker(module: Any) -> bool:
    """Return whether an LLVM module uses something that only Numba's own linker can supply."""
    text = "".join(map(str, module.functions))
    return any(name in text for name in _NUMBA_GLOBALS)


def inline_and_simplify(module: Any, machine: Any) -> None:
    """Run the cheap passes on an LLVM module, which shrink its IR and hinder no later optimisation."""
    passes = llvm.create_new_module_pass_manager()
    passes.add_always_inliner_pass()
    passes.add_sroa_pass()
    passes.add_instruction_combine_pass()
    passes.add_simplify_cfg_pass()
    passes.add_global_dead_code_eliminate_pass()
    run_once(passes, module, llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=1)))


def run_once(passes: Any, module: Any, builder: Any) -> None:
    """Run a pass manager and free it. llvmlite never frees one, and the passes of -O3 hold a megabyte."""
    passes.run(module, builder)
    NewPassManager._dispose(passes)
    passes.detach()


def replace_passes(pipelines: list[Any], changes: Mapping[type, Sequence[type]]) -> list[Any]:
    """Put other passes in place of some of Numba's, and return the pipelines."""
    for pipeline in pipelines:
        for old in changes:
            require(old in dict(pipeline.passes), f"the pipeline has the pass {old.__name__}")
        pipeline.passes = [(new, name) for old, name in pipeline.passes for new in changes.get(old, [old])]
        pipeline.finalize()
    return pipelines


class _RoutineLibrary(JITCodeLibrary):
    """A library that keeps, for linking again, the IR as it was before optimising."""

    _final_module: Any

    def __init__(self, codegen: Any, name: str) -> None:
        super().__init__(codegen, name)
        require_attributes(self, "_codegen", "_final_module", "_shared_module", "_finalized")
        require_attributes(codegen, "_data_layout", "_tm", "set_env")

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        inline_and_simplify(self._final_module, self._codegen._tm)
        self._shared_module = self._final_module
        self._final_module = llvm.parse_assembly(with_chosen_features(str(self._shared_module)))
        self._final_module.name = self._shared_module.name
        super()._optimize_final_module()


class _InlinedLibrary(_RoutineLibrary):
    """A library that is only ever inlined, and so needs no machine code of its own."""

    _is_loaded = False

    @property
    def codegen(self) -> Any:
        is_absent = self._finalized and not self._is_loaded
        return SimpleNamespace(set_env=lambda name, environment: None) if is_absent else self._codegen

    def add_ir_module(self, module: Any) -> None:
        # Inlining would turn each of these into a scope on every load and store, which slows every later pass.
        for function in module.functions:
            for pointer in function.args[:2] if function.blocks else ():  # to the result and to the exception
                pointer.attributes.discard("noalias")
        super().add_ir_module(module)

    def _optimize_final_module(self) -> None:
        inline_and_simplify(self._final_module, self._codegen._tm)

    def _finalize_final_module(self) -> None:
        self._is_loaded = needs_numba_linker(self._final_module)
        if self._is_loaded:
            super()._finalize_final_module()
        self._finalized = True


class _ArgumentTypes(tuple[Any, ...]):
    """A function's argument types. Numba turns them into text before each pass, which for a state takes very long."""

    def __str__(self) -> str:
        return f"{len(self)} arguments"


class RoutineCompiler(Compiler):
    """Numba's `pipeline_class` for a function that is called from Python or through its address."""

    library_class: type = _RoutineLibrary

    def compile_extra(self, function: Any) -> Any:
        context = self.state.targetctx  # a copy, which serves this function alone
        require_attributes(context, "make_constant_array")
        context.make_constant_array = functools.partial(emit_constant_array, context)
        self.state.args = _ArgumentTypes(self.state.args)
        return super().compile_extra(function)

    def define_pipelines(self) -> Any:
        state = self.state
        state.library = self.library_class(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        return super().define_pipelines()


class PartCompiler(RoutineCompiler):
    """Numba's `pipeline_class` for a part of a routine: a function that only compiled code calls."""

    library_class = _InlinedLibrary


class ScalarPartCompiler(PartCompiler):
    """A `PartCompiler` for a function without inner functions or array expressions, which skips their slow passes."""

    def define_pipelines(self) -> Any:
        return replace_passes(super().define_pipelines(), {InlineClosureLikes: [], NopythonRewrites: []})
