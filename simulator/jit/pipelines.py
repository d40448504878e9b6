"""Two changes to Numba's way of compiling, which put off optimising until a whole routine is known.

Numba optimises each helper and makes machine code of it, before any caller inlines it. That takes most of the time,
and leaves IR whose loops are already unrolled for bounds that may yet turn out to be constants.
"""

from types import SimpleNamespace
from typing import Any

from llvmlite import binding as llvm
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

# Globals that Numba fills in at run time, for printing, recursion and addresses of this process.
_TIED_TO_NUMBA = ("NumbaEnv", "numba.unresolved", "numba.dynamic.globals")


def is_tied_to_numba(module: Any) -> bool:
    """Whether the code uses something that only Numba's own linker can supply."""
    text = "".join(map(str, module.functions))
    return any(tie in text for tie in _TIED_TO_NUMBA)


def inline_and_tidy(module: Any, machine: Any) -> None:
    """The cheap passes, which shrink the IR and lose nothing."""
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
    llvm.newpassmanagers.NewPassManager._dispose(passes)
    passes.detach()


class _RoutineLibrary(JITCodeLibrary):
    """It keeps, for linking again, the IR as it was before optimising."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        inline_and_tidy(self._final_module, self._codegen._tm)
        self._shared_module = self._final_module.clone()
        super()._optimize_final_module()


class _PartLibrary(_RoutineLibrary):
    """It is only ever inlined, so it needs no machine code of its own."""

    _is_loaded = False

    @property
    def codegen(self) -> Any:
        is_absent = self._finalized and not self._is_loaded
        return SimpleNamespace(set_env=lambda name, environment: None) if is_absent else self._codegen

    def _optimize_final_module(self) -> None:
        inline_and_tidy(self._final_module, self._codegen._tm)

    def _finalize_final_module(self) -> None:
        self._is_loaded = is_tied_to_numba(self._final_module)
        if self._is_loaded:
            super()._finalize_final_module()
        self._finalized = True


class RoutineCompiler(Compiler):
    """For Numba's option `pipeline_class`, on a function that is called from Python or through its address."""

    library_class: type = _RoutineLibrary

    def define_pipelines(self) -> Any:
        state = self.state
        state.library = self.library_class(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        return super().define_pipelines()


class PartCompiler(RoutineCompiler):
    """For a function that only compiled code calls."""

    library_class = _PartLibrary
