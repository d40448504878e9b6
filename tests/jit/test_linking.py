"""Each assumption that linking makes about Numba and LLVM has its effect, or fails with a clear error."""

import collections
import ctypes

import pytest
from llvmlite import binding
from numba import types

from simulator.jit.assumptions import TESTED_VERSIONS, UnsupportedNumba, require_attributes
from simulator.jit.calls import call
from simulator.jit.compiling import record_type, routine_of
from simulator.jit.linking import Linked, Linker, Switch
from simulator.jit.records import fixed


class Machine(ctypes.Structure):
    _fields_ = [(name, ctypes.c_int64) for name in ("factor", "linked", "key", "address")]


def scaled(machine, number):
    return number * fixed(machine).factor if number % 7 > 3 else number


def calling(machine, number):
    return call(fixed(machine).linked, (machine, number), -1)


def printing(machine, number):
    print(number)
    return 0


def routine(function):
    return routine_of(function, types.int64(record_type(Machine), types.int64))


def answer(code, machine, number, own_image=b""):
    linked, result = Linked(code.hex(), lambda: code, own_image), ctypes.c_int64()
    function = ctypes.CFUNCTYPE(ctypes.c_int32, *[ctypes.c_void_p] * 3, ctypes.c_int64)(linked.address)
    assert function(ctypes.addressof(result), None, ctypes.addressof(machine), number) == 0
    return result.value


def test_what_is_read_through_fixed_becomes_a_constant():
    linker = Linker(routine(scaled))
    assert answer(linker.finish(bytes(Machine(factor=1234567))), Machine(factor=1), 4) == 4 * 1234567
    assert " load " not in str(linker.module)


@pytest.mark.parametrize("varying_byte", [0, 7])
def test_a_field_with_a_byte_that_varies_is_read_from_each_own_image(varying_byte):
    linker = Linker(routine(lambda machine, number: number * fixed(machine).factor + fixed(machine).key))
    linker.leave_variable(bytes(place == varying_byte for place in range(ctypes.sizeof(Machine))))
    code = linker.finish(bytes(Machine(factor=1, key=1000)))
    assert str(linker.module).count(" load ") == 1
    assert [answer(code, Machine(), 4, bytes(Machine(factor=factor))) for factor in (2, 3)] == [1008, 1012]


def test_selects_are_marked_as_unpredictable():
    linker = Linker(routine(scaled))
    linker.finish(bytes(Machine(factor=7)))
    selects = [line for line in str(linker.module).splitlines() if " select " in line]
    assert selects
    assert all("!unpredictable" in line for line in selects)


def test_a_bound_routine_is_inlined_and_leaves_no_copy():
    linker = Linker(routine(calling))
    assert linker.add(routine(scaled), "scaled")
    linker.bind(Machine.linked.offset, "scaled", 1)
    assert answer(linker.finish(bytes(Machine(factor=7))), Machine(), 5) == 35
    assert sum(not each.is_declaration for each in linker.module.functions) == 1


def test_a_switch_calls_its_case_or_else_the_address():
    by_address = routine(lambda machine, number: 42)
    linker = Linker(routine(calling))
    linker.add(routine(lambda machine, number: 17), "case")
    switch = Switch(0, Machine.key.offset, Machine.address.offset, {"case": [3]}, is_exhaustive=False)
    linker.bind_switch(Machine.linked.offset, switch, 1)
    code = linker.finish(bytes(Machine()))
    assert [answer(code, Machine(key=key, address=by_address.address), 0) for key in (3, 4)] == [17, 42]


def test_a_routine_that_needs_numbas_linker_is_not_taken_in():
    assert not Linker(routine(calling)).add(routine(printing), "printing")


def test_every_pass_manager_is_freed(monkeypatch):
    entry, library, calls = routine(scaled), binding.ffi.lib, collections.Counter()

    class Counting:
        def __getattr__(self, name):
            calls[name] += 1
            return getattr(library, name)

    monkeypatch.setattr(binding.ffi, "lib", Counting())
    Linker(entry).finish(bytes(Machine()))
    made = calls["LLVMPY_CreateNewModulePassManager"] + calls["LLVMPY_buildPerModuleDefaultPipeline"]
    assert made == calls["LLVMPY_DisposeNewModulePassManger"] > 0


def test_an_entry_whose_mark_is_lost_is_refused():
    with pytest.raises(UnsupportedNumba, match=TESTED_VERSIONS):
        Linker(routine(lambda machine, number: machine.factor))


def test_a_missing_attribute_is_named_with_the_tested_versions():
    with pytest.raises(UnsupportedNumba, match=f"ModuleRef has `gone`.*{TESTED_VERSIONS}"):
        require_attributes(binding.ModuleRef, "verify", "gone")
