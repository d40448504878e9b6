"""Code for a processor with AVX-512 is read, not run, so these tests hold on any x86-64 machine."""

import json
import os
import platform
import subprocess
import sys

import pytest

pytestmark = [pytest.mark.slow, pytest.mark.skipif(platform.machine() != "x86_64", reason="it reads x86-64 code")]

PROGRAM = r"""
import json, re
from llvmlite import ir
from numba import types
from simulator.execution.specialising import Specialisation, link
from simulator.games import shiesta
from simulator.games.game import new_state
from simulator.games.table_config import read_config
from simulator.jit.cache import new_target_machine
from simulator.jit.compiling import integer_primitive, routine_of

def double_64_lanes(builder, address):
    at = builder.inttoptr(address, ir.VectorType(ir.IntType(16), 64).as_pointer())
    builder.store(builder.add(builder.load(at), builder.load(at)), at)
    return address

@integer_primitive(double_64_lanes)
def doubled(address): ...

def assembly(routine):
    return routine._result.library.get_asm_str()

game, machine = shiesta.GAME, new_target_machine()
image = bytes(new_state(game, read_config(game, 4, None, None, None)))
texts = {
    "general": assembly(game.engine_code),
    "specialised": machine.emit_assembly(link(Specialisation(game, image, False, ((), ())))[0].module),
    "unrestricted": machine.emit_assembly(game.engine_code.module),
    "network": assembly(routine_of(lambda address: doubled(address), types.int64(types.int64))),
}
print(json.dumps({name: len(re.findall(r"%k[0-7]|%zmm", text)) for name, text in texts.items()}))
"""


def output_for(processor, features, program, cache):
    variables = {"NUMBA_CPU_NAME": processor, "NUMBA_CPU_FEATURES": features, "NUMBA_CACHE_DIR": str(cache)}
    return json.loads(subprocess.check_output([sys.executable, "-c", program], env=os.environ | variables))


def test_engines_do_without_avx_512_and_networks_use_it(tmp_path):
    uses = output_for("skylake-avx512", "+avx512f,+avx512bw,+avx512vl", PROGRAM, tmp_path)
    assert (uses["general"], uses["specialised"]) == (0, 0)
    assert min(uses["unrestricted"], uses["network"]) > 0


def test_the_nth_member_is_the_same_on_a_processor_that_cannot_deposit_bits(tmp_path):
    program = """
from numba import njit
from simulator.kernel.bits import nth
cases = [(members, place) for members in (0, 0b101100, -1, -(2**63)) for place in (-1, 0, 1, 2, 3, 63, 64, 70)]
compiled = njit(lambda members, place: nth(members, place))
print(sum(compiled(*case) != nth(*case) for case in cases))
"""
    assert output_for("x86-64", "", program, tmp_path) == 0
    assert subprocess.check_output([sys.executable, "-c", program]).strip() == b"0"
