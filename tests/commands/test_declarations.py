"""A command's function, flags and result all follow from its declarations."""

import dataclasses
import inspect
import re
import subprocess
import sys
import typing

import pandas as pd
import pytest

import simulator
from simulator.commands import COMMAND_NAMES
from simulator.commands.common.command import find_command
from tests.helpers import ROOT, cli, figures, write

FUNCTIONS = [name for name in COMMAND_NAMES if name in simulator.__all__]


@pytest.mark.parametrize("name", COMMAND_NAMES)
def test_help_shows_each_declared_option(name):
    declared, printed = find_command(name).options_class.declared().values(), cli(name, "--help").stdout
    flags = {flag for each in declared if each.flags != () and not each.is_argument for flag in each.spellings}
    assert flags | {"--json"} <= set(re.findall(r"(?<!\S)--?[a-z-]+", printed.partition("Options:")[2]))


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_documents_each_argument_and_its_result(name):
    function = getattr(simulator, name)
    arguments, _, returned = inspect.getdoc(function).partition("Args:")[2].partition("Returns:")
    parameters = inspect.signature(function).parameters.keys() - {"aliases"}
    assert (set(re.findall(r"^    (\w+): \S", arguments, re.M)), bool(returned.strip())) == (parameters, True)


@pytest.mark.parametrize("name", sorted(set(FUNCTIONS) - {"resume"}))
def test_a_result_declares_each_field_of_its_document(name):
    result_class = find_command(name).result_class
    declared = {member for each in result_class.__mro__ for member in inspect.get_annotations(each)}
    fields = {field.name for field in dataclasses.fields(result_class.document_class)}
    assert fields - declared <= {"name", "seed_text"}  # these two are seldom there


@pytest.mark.parametrize(
    ("name", "options"),
    [("run", {"events": True}), ("compare", {"events": True, "matchups": True}), ("effect", {"expert": "lowest"})],
)
def test_a_result_declares_just_its_tables_as_data_frames(name, options):
    strategies = ["saver"] if name == "effect" else ["saver", "lowest"]
    getattr(simulator, name)("shiesta", strategies, games=20, seed=1, out="out", **options)
    result = simulator.load("out")
    hints = typing.get_type_hints(type(result), localns={"DataFrame": pd.DataFrame})
    assert type(result) is find_command(name).result_class
    assert {member for member, hint in hints.items() if hint is pd.DataFrame} == result.tables.keys()


def test_an_option_reads_alike_from_python_the_command_line_a_study_and_a_folder():
    called = simulator.compare(
        "shiesta", ["saver"], strategy="lowest", rule="equal=true", margin="2%", games=40, seed=1
    )
    words = "compare shiesta -s lowest -s saver --rule equal=true --margin 0.02 --games 40 --seed 1 --out out"
    cli(*words.split())
    table = "strategy = ['saver', 'lowest']\nrule = {equal = true}\nmargin = 0.02\ngames = 40\nseed = 1"
    studied = simulator.batch(write("study.toml", f"[[experiment]]\ncommand = 'compare'\ngame = 'shiesta'\n{table}"))
    assert called.setup["margin"] == 0.02
    assert figures(called) == figures(simulator.load("out"))
    assert figures(called) | {"name": "experiment-1"} == figures(studied["experiment-1"])


@pytest.mark.slow
def test_a_type_checker_knows_the_options_and_the_result():
    pytest.importorskip("mypy", reason="the extra `lint` is not installed")
    program = """
        import simulator
        result = simulator.compare("shiesta", ["saver", "lowest"], games="1M", margin=0.01)
        reveal_type(result.mean_length)
        reveal_type(result)
        simulator.compare("shiesta", marginn=0.01)
    """
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", "--ignore-missing-imports", "--cache-dir=cache"]
    write("mypy.ini", f"[mypy]\nmypy_path = {ROOT}\n[mypy-numba.*,llvmlite.*,distributed.*]\nfollow_imports = skip")
    said = subprocess.run([*command, write("use.py", program)], capture_output=True, text=True).stdout
    assert re.search(
        r"float \| None.*CompareResult.*Unexpected keyword argument \"marginn\".*Found 1 error", said, re.S
    )
