"""Code has the same digest in every process. Otherwise the cache never serves it, and a cluster refuses its workers."""

import json
import os
import subprocess
import sys

import pytest

from tests.helpers import ROOT

DIGESTS = """
import json, sys
from simulator.games import find_game
from simulator.jit.code_digest import definitions, digest_of_definitions

games = [find_game(name) for name in ("shiesta", "abroasta", sys.argv[1])]
digests = {game.name: [game.digest] for game in games}
for function in list(definitions):
    digests.setdefault(f"{function.__module__}.{function.__qualname__}", []).append(digest_of_definitions(function))
print(json.dumps(digests))
"""


def digests_in_a_new_process(hash_seed, allocator):
    """The seed changes the order of sets, and the allocator the addresses of objects."""
    done = subprocess.run(
        [sys.executable, "-c", DIGESTS, ROOT / "examples" / "games" / "hearts.py"],
        env=os.environ | {"PYTHONHASHSEED": hash_seed, "PYTHONMALLOC": allocator},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.slow
def test_the_engines_and_all_compiled_functions_have_the_same_digests_in_two_processes():
    one, other = digests_in_a_new_process("1", "pymalloc"), digests_in_a_new_process("2", "malloc")
    assert {"shiesta", "abroasta", "hearts"} <= one.keys() == other.keys()
    assert len(one) > 300
    assert [name for name in one if one[name] != other[name]] == []
