"""All that version 1.0 offered still stands: names, views, options, JSON fields and each seed's games.

More may be added, but the record is never edited. It departs from 1.0 in one place, where that was wrong: under
`play_out`, an unfinished game has a winner and losers.
"""

import json
from pathlib import Path

import pytest

import simulator
from tests import released
from tests.helpers import DATA, write

RELEASE = json.loads((DATA / "release-1.0.json").read_text())


def each_of(part):
    return pytest.mark.parametrize(("name", "then"), RELEASE[part].items(), ids=RELEASE[part])


def takes_the_same_calls(then, now):
    """Old parameters keep their names, places and defaults, and new ones are optional."""

    def kept(old, new):
        old, new = old.lstrip("*"), new.lstrip("*")
        return old in (new, new.partition("=")[0])

    def positional(parameters):
        return [each for each in parameters if each[0] != "*"]

    in_place = len(positional(now)) >= len(positional(then)) and all(map(kept, positional(then), positional(now)))
    found = all(old in now if old in ("*", "**") else any(kept(old, new) for new in now) for old in then)
    optional = all("=" in new or new in ("*", "**") or any(kept(old, new) for old in then) for new in now)
    return in_place and found and optional


@pytest.mark.parametrize(
    ("now", "same"),
    [
        ("a b=1 *c=2", True),
        ("a=0 b=1 c=2 *d=3 **", True),
        ("x b=1 *c=2", False),
        ("a b=2 *c=2", False),
        ("a *b=1 *c=2", False),
        ("a b=1", False),
        ("a b=1 *c=2 *d", False),
    ],
)
def test_a_changed_signature_is_noticed(now, same):
    assert takes_the_same_calls(["a", "b=1", "*c=2"], now.split()) == same


@each_of("names")
def test_a_public_name_stays(name, then):
    now = released.public_names()[name]
    assert now.get("value") == then.get("value")
    assert now.get("values", {}).items() >= then.get("values", {}).items()
    assert set(now.get("bases", [])) >= set(then.get("bases", []))
    if "parameters" in then:
        assert takes_the_same_calls(then["parameters"], now["parameters"]), now["parameters"]
    for member, parameters in then.get("members", {}).items():
        assert member in now["members"]
        assert parameters is None or takes_the_same_calls(parameters, now["members"][member]), member


@each_of("keywords")
def test_a_function_keeps_its_keywords(name, then):
    Path("study.toml").write_text(released.STUDY)
    simulator.run("shiesta", games=6, out="stored")
    first = {"batch": "study.toml", "resume": "stored"}.get(name, "shiesta")
    small = {"games": 20_000 if name == "tune" else 60} if "games" in then else {}
    axis = {"decks": [1, 2]} if name == "sweep" else {}
    assert isinstance(getattr(simulator, name)(first, **dict.fromkeys(then) | small | axis), simulator.Result)


@each_of("commands")
def test_a_command_keeps_its_arguments_and_options(name, then):
    now = released.command_line()[name]
    assert len(now["arguments"]) >= len(then["arguments"])
    assert now["arguments"].count("required") <= then["arguments"].count("required")
    for spelling, takes in then["options"].items():
        assert now["options"][spelling] in (takes, "repeated" if takes == "value" else takes), spelling


def test_documents_keep_their_fields():
    now = released.documents()
    lost = {command: sorted(set(then) - set(now[command])) for command, then in RELEASE["documents"].items()}
    assert {command: fields for command, fields in lost.items() if fields} == {}


@each_of("catalogue")
def test_rules_presets_and_strategies_keep_their_defaults(name, then):
    now = released.catalogue(name)
    assert now["rules"].items() >= then["rules"].items()
    for part in ("presets", "strategies"):
        for each, values in then[part].items():
            assert now[part][each].items() >= values.items(), each


@each_of("views")
def test_a_view_shows_the_same_values(name, then):
    now = released.view_values(*name.split(), only=then)
    assert now == then


@each_of("stories")
def test_a_replay_tells_the_same_game(name, then):
    assert released.story(name) == then


@each_of("totals")
def test_a_seed_keeps_its_games(name, then):
    assert released.totals(name) == then


@each_of("stored")
def test_a_stored_run_of_every_built_in_strategy_replays(name, then):
    write("stored/result.json", json.dumps(then))
    assert simulator.replay("stored", game=1).length == then["mean_length"]
