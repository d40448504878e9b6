"""All that version 1.0 offered still stands: names, views, options, JSON fields and each seed's games.

More may be added, but the record is never edited. It departs from 1.0 in one place, where that was wrong: under
`play_out`, an unfinished game has a winner and losers.
"""

import json
from pathlib import Path

import pytest

import simulator
from tests import released
from tests.released import takes_the_same_calls

RELEASE = json.loads((released.DATA / "release-1.0.json").read_text())


def each_of(part):
    return pytest.mark.parametrize(("name", "then"), RELEASE[part].items(), ids=RELEASE[part])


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
    released.assert_name_kept(then, released.public_names()[name])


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
    released.assert_command_kept(then, released.command_line()[name])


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
    Path("stored").mkdir()
    Path("stored/result.json").write_text(json.dumps(then))
    assert simulator.replay("stored", game=1).length == then["mean_length"]
