"""Register promotion: a few integer fields of a record stay in registers from one turn of a loop to the next.

LLVM would read them back from memory, and a turn would wait for the stores of the one before. Here each field gets a
local copy, which LLVM then keeps in a register. Every store still goes to the record too, so other code sees no change.
After anything else that might write to the fields, such as a call, the copies are read afresh.
"""

import re
from collections.abc import Iterator, Sequence

from simulator.jit.assumptions import require

BYTES_OF = {"i8": 1, "i16": 2, "i32": 4, "i64": 8, "float": 4, "double": 8, "<16 x i8>": 16}  # by LLVM's type

_ELSEWHERE = -(2**62)  # the offset of an element of an array, or of a local variable, neither of which is such a field
_NAME = r'%(?:"[^"]*"|[\w.$-]+)'
_ADDRESS = re.compile(
    rf"^ +({_NAME}) = getelementptr [a-z ]*?(\S+|\[.*\]), ptr ({_NAME}), (i64 [^!\n]*?)(?:, !.*)?$", re.M
)
_LOCAL = re.compile(rf"^ +({_NAME}) = alloca ", re.M)
_LOAD = re.compile(rf"( +{_NAME} = load i64, ptr )({_NAME}), ")
_STORE = re.compile(rf" +store ({'|'.join(BYTES_OF)}) ([^,]+), ptr ({_NAME}), ")
_MAY_WRITE = re.compile(rf" +(?:{_NAME} = )?(?:\w*tail )?(?:store|call|atomicrmw|cmpxchg) ")
_INTRINSIC_ON_VALUES = re.compile(r".* @llvm\.(?!.*\bptr\b)")


def with_fields_promoted(text: str, function: str, record: str, offsets: Sequence[int]) -> str:
    """Return IR in which a function keeps copies of the 64-bit integers at these offsets from its argument `record`."""
    if not offsets:
        return text
    promoted, count = re.subn(
        rf"^(define .* @{function}\(.*\n.*:\n)((?s:.*?))^(?=}})",
        lambda found: found[1] + "".join(f"{line}\n" for line in _Promoter(f"%{record}", found[2], offsets).lines()),
        text,
        flags=re.M,
    )
    require(count, "LLVM gives the first block of a function a label")
    return promoted


class _Promoter:
    """A rewriter of the `body` of one function, in which `record` names the pointer to the record."""

    def __init__(self, record: str, body: str, offsets: Sequence[int]) -> None:
        self._record, self._body, self._offsets = record, body, offsets
        self._addresses = {name: parts for name, *parts in _ADDRESS.findall(body)}
        require(self._addresses, f"LLVM writes an address as {_ADDRESS.pattern}")
        self._locals = set(_LOCAL.findall(body))

    def lines(self) -> Iterator[str]:
        """Yield the lines of the new body."""
        yield from (f"%copy.{offset} = alloca i64" for offset in self._offsets)
        yield from self._read_afresh(0)
        for number, line in enumerate(self._body.splitlines(), 1):
            if (load := _LOAD.match(line)) and (offset := self._offset_of(load[2])) in self._offsets:
                yield f"{load[1]}%copy.{offset}"
                continue
            yield line
            if (store := _STORE.match(line)) and (start := self._offset_of(store[3])) is not None:
                if store[1] == "i64" and start in self._offsets:
                    yield f"store i64 {store[2]}, ptr %copy.{start}"
                elif any(start - 8 < offset < start + BYTES_OF[store[1]] for offset in self._offsets):
                    yield from self._read_afresh(number)
            elif _MAY_WRITE.match(line) and not _INTRINSIC_ON_VALUES.match(line):
                yield from self._read_afresh(number)

    def _offset_of(self, pointer: str) -> int | None:
        """Return where in the record a pointer points, or None if that is not known."""
        if pointer == self._record:
            return 0
        if pointer in self._locals:
            return _ELSEWHERE
        if pointer not in self._addresses:
            return None
        element, base, indexes = self._addresses[pointer]
        if (start := self._offset_of(base)) is None:
            return None
        if start == _ELSEWHERE or "%" in indexes:
            return _ELSEWHERE
        return start + int(indexes.removeprefix("i64 ")) if element == "i8" else None

    def _read_afresh(self, number: int) -> Iterator[str]:
        for offset in self._offsets:
            name = f"%fresh.{number}.{offset}"
            yield f"{name}.at = getelementptr inbounds i8, ptr {self._record}, i64 {offset}"
            yield f"{name} = load i64, ptr {name}.at"
            yield f"store i64 {name}, ptr %copy.{offset}"
