"""Link-time optimisation: routines become one function, in which a record's content is a constant.

Numba takes seconds to turn Python into LLVM's IR, and LLVM a fraction of that to turn IR into machine code. So the IR
of each routine is used as it is, and all that is read through `fixed` is pointed at one constant image of the record.
"""

import math
import re
import weakref
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from llvmlite import binding as llvm

from simulator.jit import cache
from simulator.jit.assumptions import require
from simulator.jit.compiling import Routine
from simulator.jit.partial_images import OWN_IMAGE, own_image_ir, with_common_bytes_fixed
from simulator.jit.pipelines import inline_and_simplify, needs_numba_linker, run_once
from simulator.jit.promotion import with_fields_promoted
from simulator.jit.records import FIXED_MARK
from simulator.jit.shared_data import aligned_copy
from simulator.jit.targets import with_chosen_features

_ENTRY = "specialised"
_INLINING_ROUNDS = 2
_SELECT = re.compile(r"^ +\S+ = select [^!\n]*$", re.M)
_IMAGE, _ADDRESS = re.compile(r"^@image = .*", re.M), re.compile(r"ptrtoint \(ptr @\w+ to i64\)")
_MARK = re.compile(rf"@{re.escape(FIXED_MARK)}\.p0\w*")
_DECLARED_MARK = re.compile(rf"^declare .*@{re.escape(FIXED_MARK)}.*$", re.M)


class Linked:
    """Linked machine code, from the cache or else from `make_object`. Its `address` lasts as long as this object.

    Code that was linked with `leave_variable` reads those bytes from `own_image`.
    """

    def __init__(self, digest: str, make_object: Callable[[], bytes], own_image: bytes = b"") -> None:
        self._code = cache.load_or_make(digest, make_object)
        self._own_image = aligned_copy(np.frombuffer(own_image, np.uint8))
        symbols = llvm.parse_assembly(f"@{OWN_IMAGE} = external constant i8")
        self._engine = llvm.create_mcjit_compiler(symbols, cache.new_target_machine())
        self._engine.add_global_mapping(symbols.get_global_variable(OWN_IMAGE), self._own_image.ctypes.data)
        self._engine.add_object_file(llvm.ObjectFileRef.from_data(self._code))
        self._engine.finalize_object()
        self.address: int = self._engine.get_function_address(_ENTRY)


@dataclass(frozen=True)
class Switch:
    """A choice among functions, by a key in the element of the record's array that the first integer argument names.

    Attributes:
        stride: The size of an element, in bytes.
        key_offset: Where in the record the first element's key lies.
        address_offset: Where the first element holds the address that is called for a key without a case.
        cases: The keys of each linked function, by its name.
        is_exhaustive: Whether every key has a case.
    """

    stride: int
    key_offset: int
    address_offset: int
    cases: Mapping[str, Sequence[int]]
    is_exhaustive: bool


class Linker:
    """A builder of one LLVM `module` from an entry routine and those that it calls through addresses in the record."""

    def __init__(self, entry: Routine) -> None:
        self._machine = cache.new_target_machine()
        self._context = llvm.create_context()  # the global one would keep every image for ever
        self._functions_at: dict[int, str] = {}
        self._glue: list[str] = []
        self.module = self._own_copy(entry, _ENTRY)
        require(any(each.name == "fixed" for each in self.module.functions), f"optimising keeps {FIXED_MARK}")

    def add(self, routine: Routine, name: str, max_lines: float = math.inf) -> bool:
        """Link a routine in under `name`, to be inlined. Return False if it can only be called by its address."""
        if str(routine.module).count("\n") > max_lines:
            return False
        module = self._own_copy(routine, name)
        if needs_numba_linker(module) or not all(map(_is_resolved, module.functions)):
            return False
        module.get_function(name).add_function_attribute("alwaysinline")
        self.module.link_in(module)
        return True

    def bind(self, offset: int, name: str, integers: int) -> None:
        """Put into the image, at `offset`, the address of a linked function of the record and so many integers."""
        self._functions_at[offset] = name
        self._glue.append(f"declare i32 @{name}({_parameters(integers)})")

    def bind_switch(self, offset: int, switch: Switch, integers: int) -> None:
        """Put into the image, at `offset`, the address of a function that passes its arguments on as `switch` says."""
        name = self._functions_at[offset] = f"switch_{offset}"
        self._glue.append(_switch_ir(name, switch, _parameters(integers)))

    def leave_variable(self, varies: bytes) -> None:
        """Keep the record's bytes at which `varies` is nonzero from becoming constants. Call it after every `add`."""
        self.module.link_in(self._parse(own_image_ir(len(varies))))
        self.module.get_function("fixed").linkage = "internal"
        inline_and_simplify(self.module, self._machine)
        self.module = self._parse(with_common_bytes_fixed(str(self.module), varies))

    def finish(self, image: bytes, hot_offsets: Sequence[int] = ()) -> bytes:
        """Return the optimised object code, in which `image` is the content of the record that `fixed` gives.

        The record's integers at `hot_offsets` are kept in registers.
        """
        self.module.link_in(self._parse("\n".join([*self._glue, _image_ir(image, self._functions_at)])))
        _hide_all_but(self.module, _ENTRY)
        self.module.verify()
        for _ in range(_INLINING_ROUNDS):  # each round makes calls through the image direct, for the next to inline
            inline_and_simplify(self.module, self._machine)
        text = _without_addresses(str(self.module), len(self._functions_at))
        _, _, record, *_ = self.module.get_function(_ENTRY).arguments  # after the result and the exception
        self.module = self._parse(with_chosen_features(with_fields_promoted(text, _ENTRY, record.name, hot_offsets)))
        builder = llvm.create_pass_builder(self._machine, llvm.create_pipeline_tuning_options(speed_level=3))
        passes = builder.getModulePassManager()
        passes.add_refprune_pass()
        run_once(passes, self.module, builder)
        self.module = self._parse(_with_unpredictable_selects(self.module))
        return self._machine.emit_object(self.module)

    def _parse(self, text: str) -> Any:
        module = llvm.parse_assembly(text, self._context)
        weakref.finalize(module, id, self._context)  # or the garbage collector might free the context first
        return module

    def _own_copy(self, routine: Routine, name: str) -> Any:
        text = _MARK.sub("@fixed", _DECLARED_MARK.sub("declare ptr @fixed(ptr)", str(routine.module)))
        require(FIXED_MARK not in text, f"LLVM writes the mark of `fixed` as {_MARK.pattern}")
        module = self._parse(text)
        module.get_function(routine.symbol).name = name
        _hide_all_but(module, name)
        inline_and_simplify(module, self._machine)
        return module


def _without_addresses(text: str, addresses: int) -> str:
    """Return IR whose image has 0 for each address, so that it keeps no second copy of what was inlined.

    Code that still reads a 0 there calls by address.
    """
    if "@image" not in text:  # every read of it has become a constant
        return text
    line = _IMAGE.search(text)
    definition, count = _ADDRESS.subn("0", line[0] if line else "")
    require(line and count == addresses, f"LLVM writes a constant on one line, with addresses as {_ADDRESS.pattern}")
    return _IMAGE.sub(lambda _: definition, text)


def _with_unpredictable_selects(module: Any) -> str:
    """Return IR in which no select is turned back into a branch, which no processor could predict in a card game."""
    text, count = _SELECT.subn(r"\g<0>, !unpredictable !{}", str(module))
    instructions = (each for function in module.functions for block in function.blocks for each in block.instructions)
    unmarked = (each for each in instructions if each.opcode == "select" and "!" not in str(each))
    require(count or next(unmarked, None) is None, f"LLVM writes a select as {_SELECT.pattern}")
    return text


def _is_resolved(function: Any) -> bool:
    is_ours = not function.is_declaration or function.name == "fixed" or function.name.startswith("llvm.")
    return is_ours or bool(llvm.address_of_symbol(function.name))


def _hide_all_but(module: Any, name: str) -> None:
    for each in (*module.functions, *module.global_variables):
        if not each.is_declaration and not each.name.startswith("llvm."):
            each.linkage = "external" if each.name == name else "internal"


def _parameters(integers: int) -> str:
    """Return the parameters, in Numba's calling convention, of a function of a record and so many integers."""
    return ", ".join(["ptr %result", "ptr %exception", "ptr %record", *(f"i64 %n{each}" for each in range(integers))])


def _switch_ir(name: str, switch: Switch, parameters: str) -> str:
    cases = switch.cases
    labels = " ".join(f"i64 {key}, label %{case}" for case, keys in cases.items() for key in keys)
    calls = "\n".join(f"{case}: %{case}.r = call i32 @{case}({parameters})\n ret i32 %{case}.r" for case in cases)
    declarations = "\n".join(f"declare i32 @{case}({parameters})" for case in cases)
    return f"""
        {declarations}
        define i32 @{name}({parameters}) alwaysinline {{
            %element = getelementptr inbounds [{switch.stride} x i8], ptr %record, i64 %n0
            %key.at = getelementptr inbounds i8, ptr %element, i64 {switch.key_offset}
            %key = load i64, ptr %key.at
            switch i64 %key, label %{next(iter(cases)) if switch.is_exhaustive else "by_address"} [{labels}]
        {calls}
        by_address:
            %code.at = getelementptr inbounds i8, ptr %element, i64 {switch.address_offset}
            %code = load ptr, ptr %code.at
            %status = call i32 %code({parameters})
            ret i32 %status
        }}
    """


def _image_ir(image: bytes, functions_at: Mapping[int, str]) -> str:
    parts, start = [], 0
    for offset in (*sorted(functions_at), len(image)):
        escaped = "".join(f"\\{byte:02X}" for byte in image[start:offset])
        parts.append((f"[{offset - start} x i8]", f'c"{escaped}"'))
        if offset in functions_at:
            parts.append(("i64", f"ptrtoint (ptr @{functions_at[offset]} to i64)"))
        start = offset + 8
    part_types, values = ", ".join(part_type for part_type, _ in parts), ", ".join(map(" ".join, parts))
    return f"""
        @image = internal constant <{{ {part_types} }}> <{{ {values} }}>, align 64
        define ptr @fixed(ptr %record) alwaysinline {{ ret ptr @image }}
    """
