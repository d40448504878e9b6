"""Agreement with plain C and with an outside simulator, within 4.5 standard errors of both runs combined."""

import json
import math

import pytest

import simulator
from tests.helpers import DATA

REFERENCE = json.loads((DATA / "reference.json").read_text())
CASES = {
    f"{source}-{place}": case
    for source, cases in REFERENCE.items()
    for place, case in enumerate(cases, 1)
    if source != "group"
}
GAMES = {"shiesta": 400_000, "abroasta": 40_000}


def assert_agrees(ours, theirs, deviation, our_games, their_games):
    half_a_unit = 0.5 * 10 ** -len(repr(theirs).partition(".")[2])
    assert abs(ours - theirs) <= 4.5 * deviation * math.sqrt(1 / our_games + 1 / their_games) + half_a_unit


def deviation_of(counts, mean):
    return math.sqrt(sum(count * (int(value) - mean) ** 2 for value, count in counts.items()) / sum(counts.values()))


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_case_agrees(case):
    expected, games = case["expected"], GAMES[case["game"]]
    ours = simulator.run(
        case["game"], case["strategies"], decks=case["decks"], rules=case["rules"], games=games, seed=1
    ).document
    sizes = games, expected["games"]
    finished = games - ours["unfinished"], expected["games"] - expected["unfinished"]

    pooled = (ours["unfinished"] + expected["unfinished"]) / sum(sizes)
    gap = abs(ours["unfinished"] / games - expected["unfinished"] / expected["games"])
    assert gap <= 4.5 * math.sqrt(pooled * (1 - pooled) * (1 / sizes[0] + 1 / sizes[1]))
    spread = expected.get("sd_length", deviation_of(ours["length_counts"], ours["mean_length"]))
    assert_agrees(ours["mean_length"], expected["mean_length"], spread, *finished)
    for part in ("entrants", "seats"):
        for mine, theirs in zip(ours[part], expected.get(part, []), strict=part in expected):
            for rate in theirs.keys() & {"win_rate", "loss_rate"}:
                assert_agrees(mine[rate], theirs[rate], math.sqrt(theirs[rate] * (1 - theirs[rate])), *sizes)
            if "mean_score" in theirs:
                assert_agrees(mine["mean_score"], theirs["mean_score"], theirs["sd_score"], *finished)


def test_the_shithead_preset_is_the_outside_simulators_rule_set():
    rules = dict(REFERENCE["outside"][0]["rules"])
    del rules["max_turns"]
    by_preset, by_rules = (
        simulator.run("shiesta", games=1, **options).rules for options in ({"preset": "shithead"}, {"rules": rules})
    )
    assert by_preset == by_rules
