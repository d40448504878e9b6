"""A field that is kept in a register still has the value that its record holds."""

import ctypes

import pytest
from llvmlite import binding as llvm

from simulator.jit.cache import new_target_machine
from simulator.jit.promotion import with_fields_promoted

FUNCTION = """
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare i64 @llvm.ctpop.i64(i64)

define void @set(ptr %place) {{
  store i64 9, ptr %place, align 8
  ret void
}}

define i64 @read(ptr %record, ptr %same, i64 %n) {{
entry:
  %before = getelementptr inbounds i8, ptr %record, i64 8
  %field = getelementptr inbounds nuw i8, ptr %before, i64 8
  %upper = getelementptr inbounds i8, ptr %record, i64 20
  %after = getelementptr inbounds i8, ptr %record, i64 24
  %element = getelementptr inbounds [2 x i64], ptr %after, i64 0, i64 %n
  %typed = getelementptr inbounds i64, ptr %record, i64 2
  %alias = getelementptr inbounds i8, ptr %same, i64 16
  %is_one = icmp eq i64 %n, 1
  %either = select i1 %is_one, ptr %field, ptr %after
  {}
  %value = load i64, ptr %field, align 8
  ret i64 %value
}}
"""


def promoted(instruction):
    return with_fields_promoted(FUNCTION.format(instruction), "read", "record", [16])


@pytest.mark.parametrize(
    ("instruction", "expected", "reads_again"),
    [
        ("store i64 9, ptr %field, align 8", 9, False),
        ("store i64 9, ptr %before, align 8", 5, False),
        ("store i64 9, ptr %after, align 8", 5, False),
        ("store i64 9, ptr %element, align 8", 5, False),
        ("%bits = call i64 @llvm.ctpop.i64(i64 %n)", 5, False),
        ("store i8 9, ptr %field, align 8", 9, True),
        ("store i32 1, ptr %upper, align 4", 5 + 2**32, True),
        ("store <16 x i8> zeroinitializer, ptr %before, align 1", 0, True),
        ("store <2 x i64> <i64 1, i64 9>, ptr %before, align 1", 9, True),
        ("store i64 9, ptr %typed, align 8", 9, True),
        ("store i64 9, ptr %alias, align 8", 9, True),
        ("store i64 9, ptr %either, align 8", 9, True),
        ("store volatile i64 9, ptr %field, align 8", 9, True),
        ("%old = atomicrmw add ptr %field, i64 4 monotonic", 9, True),
        ("tail call void @set(ptr %field)", 9, True),
        ("call void @llvm.memset.p0.i64(ptr %record, i8 0, i64 32, i1 false)", 0, True),
    ],
)
def test_the_copy_follows_every_write(instruction, expected, reads_again):
    text, record = promoted(instruction), (ctypes.c_int64 * 5)(0, 0, 5)
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(text), new_target_machine())
    engine.finalize_object()
    read = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_int64)
    assert read(engine.get_function_address("read"))(record, record, 1) == record[2] == expected
    assert "%value = load i64, ptr %copy.16" in text
    assert text.count("= load i64, ptr %fresh") == 1 + reads_again
