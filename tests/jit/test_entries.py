"""The entries of the cache, and the sources that their keys cover."""

from pathlib import Path

import pytest
from numba import types

from simulator.jit import cache
from simulator.jit.compiling import Routine


def test_damaged_machine_code_is_compiled_again_and_never_run(monkeypatch):
    monkeypatch.setattr(cache, "cache_folder", Path.cwd)
    builds = []

    def build():
        builds.append(1)
        return lambda number: number + 0x12345678

    def answer():
        return Routine(build, types.int64(types.int64), "adding")(0)

    assert (answer(), answer(), len(builds)) == (0x12345678, 0x12345678, 1)
    [entry] = (each for each in Path().glob("*.code") if "sources" not in each.name)
    whole, constant = entry.read_bytes(), (0x12345678).to_bytes(4, "little")
    assert constant in whole
    entry.write_bytes(whole.replace(constant, (0x12345679).to_bytes(4, "little")))
    assert (answer(), answer(), len(builds)) == (0x12345678, 0x12345678, 2)


def test_a_pattern_of_sources_that_matches_nothing_is_refused():
    with pytest.raises(FileNotFoundError, match="moved/"):
        cache.Sources("jit/*.py", "moved/*.py")


def test_a_text_is_made_once_and_again_if_its_entry_is_damaged(monkeypatch):
    monkeypatch.setattr(cache, "cache_folder", Path.cwd)
    texts = iter(["first", "second"])

    def text():
        return cache.cached_text("words", texts.__next__)

    assert (text(), text()) == ("first", "first")
    [entry] = Path().glob("routine_*.code")
    entry.write_bytes(entry.read_bytes().replace(b"first", b"worst"))
    assert (text(), text()) == ("second", "second")
