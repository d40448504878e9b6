"""Which of the processor's instructions each kind of code may use.

A network gains from AVX-512. An engine loses by it: LLVM passes its 16-byte comparisons through mask registers, which
is slower, and on older Xeons a single 64-byte instruction slows the whole core for a while.
"""

import re

from llvmlite.binding import get_process_triple
from numba.core import registry

from simulator.jit.assumptions import require

_WIDE_VECTOR = re.compile(r"<(?:32|64) x ")  # before LLVM has vectorised anything, only networks have these
_DEFINITION = re.compile(r"^define .*\)(?: \w*unnamed_addr)?", re.M)
_SLOW_DEPOSIT = ("bdver4", "znver1", "znver2")  # these run PDEP in microcode


def processor() -> tuple[str, str]:
    """Return the name and the features of the processor that Numba compiles for."""
    # Through its module, since a digest of code would describe the object itself by its address.
    _, name, features = registry.cpu_target.target_context.codegen().magic_tuple()
    return name, features


def has_avx2() -> bool:
    """Return whether the processor has AVX2's instructions on 32-byte vectors of integers."""
    return "+avx2" in processor()[1]


def has_fast_deposit() -> bool:
    """Return whether the processor deposits bits under a mask (PDEP) in a few cycles."""
    name, features = processor()
    return "+bmi2" in features and name not in _SLOW_DEPOSIT


def with_chosen_features(text: str) -> str:
    """Return IR that has not been optimised yet, with AVX-512 switched off unless it computes on wide vectors."""
    if not get_process_triple().startswith("x86_64") or _WIDE_VECTOR.search(text):
        return text
    features = ",".join(filter(None, [processor()[1], "-avx512f"]))  # every other part of AVX-512 needs this one
    chosen, count = _DEFINITION.subn(rf'\g<0> "target-features"="{features}"', text)
    require(count, f"LLVM begins a function with {_DEFINITION.pattern}")
    return chosen
