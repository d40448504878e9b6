"""Linking for several records at once: only the bytes in which they agree become constants.

All that is read through `fixed` is first pointed at a symbol, which each user of the code binds to its own record.
Then each load that provably reads only common bytes is pointed back at the constant image. Any other stays as it is.
"""

import re

from simulator.jit.assumptions import require
from simulator.jit.promotion import BYTES_OF

OWN_IMAGE = "own_image"

_LOAD = re.compile(
    rf"^(?P<load> +\S+ = load (?P<type>{'|'.join(BYTES_OF)}), ptr) "
    rf"(?:@{OWN_IMAGE}|getelementptr [a-z ]*\(i8, ptr @{OWN_IMAGE}, i64 (?P<offset>\d+)\))(?=,)",
    re.M,
)


def own_image_ir(size: int) -> str:
    """Return IR in which `fixed` gives the symbol of an image of this size, and vanishes once it is inlined."""
    return f"""
        @{OWN_IMAGE} = external constant [{size} x i8]
        define ptr @fixed(ptr %record) alwaysinline {{ ret ptr @{OWN_IMAGE} }}
    """


def with_common_bytes_fixed(text: str, varies: bytes) -> str:
    """Return IR that reads common bytes through `fixed` again. `varies` is nonzero at each byte that is not common."""

    def redirect(load: re.Match[str]) -> str:
        offset, name = int(load["offset"] or 0), f"%common.{load.start()}"
        if any(varies[offset : offset + BYTES_OF[load["type"]]]):
            return load[0]
        return (
            f"{name} = call ptr @fixed(ptr null)\n"
            f"{name}.at = getelementptr inbounds i8, ptr {name}, i64 {offset}\n"
            f"{load['load']} {name}.at"
        )

    text, count = _LOAD.subn(redirect, text)
    require(count, f"LLVM writes a load from a constant address as {_LOAD.pattern}")
    return f"{text}\ndeclare ptr @fixed(ptr)"
