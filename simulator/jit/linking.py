"""Linking routines into one, with a record's content as a constant, and optimising the whole again.

Numba takes seconds to turn Python into LLVM's IR, and LLVM a fraction of that to turn IR into machine code. So the IR
of each part is used as it is, and all that is read through `fixed` is pointed at one constant image.
"""

import math
import re
import weakref
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from llvmlite import binding as llvm

from simulator.jit import cache
from simulator.jit.compiling import Routine
from simulator.jit.pipelines import inline_and_tidy, is_tied_to_numba, run_once
from simulator.jit.records import FIXED_MARK

_ENTRY = "specialised"
_LEVELS = 2
_SELECT = re.compile(r"^ +\S+ = select [^!\n]*$", re.M)
_IMAGE, _ADDRESS = re.compile(r"^@image = .*", re.M), re.compile(r"ptrtoint \(ptr @\w+ to i64\)")
_MARK = re.compile(rf"@{re.escape(FIXED_MARK)}\.p0\w*")
_DECLARED_MARK = re.compile(rf"^declare .*@{re.escape(FIXED_MARK)}.*$", re.M)


class Linked:
    """Machine code, from the cache or made at once by `make_object`. It lasts as long as this object."""

    def __init__(self, digest: str, make_object: Callable[[], bytes]) -> None:
        self._code = cache.load_or_make(digest, make_object)
        self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), cache.new_target_machine())
        self._engine.add_object_file(llvm.ObjectFileRef.from_data(self._code))
        self._engine.finalize_object()
        self.address: int = self._engine.get_function_address(_ENTRY)


class Linker:
    def __init__(self, entry: Routine) -> None:
        self._machine = cache.new_target_machine()
        self._context = llvm.create_context()  # the global one would keep every table's constants for ever
        self.module = self._own_copy(entry, _ENTRY)

    def add(self, routine: Routine, name: str, most_lines: float = math.inf) -> bool:
        """Take in a routine, to be inlined wherever `name` is called. False if it can only be called by its address."""
        if str(routine.module).count("\n") > most_lines:
            return False
        module = self._own_copy(routine, name)
        if is_tied_to_numba(module) or not all(map(_is_resolved, module.functions)):
            return False
        module.get_function(name).add_function_attribute("alwaysinline")
        self.module.link_in(module)
        return True

    def finish(self, image: bytes, functions_at: Mapping[int, str], glue: Iterable[str]) -> bytes:
        """The object code. The image holds, at each offset of `functions_at`, the address of that function.

        `glue` is IR that declares those functions, or defines them.
        """
        self.module.link_in(self._parse("\n".join([*glue, _image_ir(image, functions_at)])))
        _hide_all_but(self.module, _ENTRY)
        self.module.verify()
        for _ in range(_LEVELS):  # each round makes calls through the image direct, for the next to inline
            inline_and_tidy(self.module, self._machine)
        # The image must not keep a second copy of what was inlined. Code that still reads a 0 there calls by address.
        self.module = self._parse(_IMAGE.sub(lambda line: _ADDRESS.sub("0", line[0]), str(self.module)))
        builder = llvm.create_pass_builder(self._machine, llvm.create_pipeline_tuning_options(speed_level=3))
        passes = builder.getModulePassManager()
        passes.add_refprune_pass()
        run_once(passes, self.module, builder)
        self.module = self._parse(_without_guessing(str(self.module)))
        return self._machine.emit_object(self.module)

    def _parse(self, text: str) -> Any:
        module = llvm.parse_assembly(text, self._context)
        weakref.finalize(module, id, self._context)  # or the garbage collector might free the context first
        return module

    def _own_copy(self, routine: Routine, name: str) -> Any:
        text = _MARK.sub("@fixed", _DECLARED_MARK.sub("declare ptr @fixed(ptr)", str(routine.module)))
        module = self._parse(text)
        module.get_function(routine.symbol).name = name
        _hide_all_but(module, name)
        inline_and_tidy(module, self._machine)
        return module


def _without_guessing(text: str) -> str:
    """Keep each select from being turned back into a branch: in a card game no processor can guess them."""
    return _SELECT.sub(r"\g<0>, !unpredictable !{}", text)


def _is_resolved(function: Any) -> bool:
    is_ours = not function.is_declaration or function.name == "fixed" or function.name.startswith("llvm.")
    return is_ours or bool(llvm.address_of_symbol(function.name))


def _hide_all_but(module: Any, name: str) -> None:
    for each in (*module.functions, *module.global_variables):
        if not each.is_declaration and not each.name.startswith("llvm."):
            each.linkage = "external" if each.name == name else "internal"


def _image_ir(image: bytes, functions_at: Mapping[int, str]) -> str:
    parts, start = [], 0
    for offset in (*sorted(functions_at), len(image)):
        escaped = "".join(f"\\{byte:02X}" for byte in image[start:offset])
        parts.append((f"[{offset - start} x i8]", f'c"{escaped}"'))
        if offset in functions_at:
            parts.append(("i64", f"ptrtoint (ptr @{functions_at[offset]} to i64)"))
        start = offset + 8
    kinds, values = ", ".join(kind for kind, _ in parts), ", ".join(map(" ".join, parts))
    return f"""
        @image = internal constant <{{ {kinds} }}> <{{ {values} }}>, align 64
        define ptr @fixed(ptr %record) alwaysinline {{ ret ptr @image }}
    """
