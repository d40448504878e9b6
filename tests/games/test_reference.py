"""Agreement with plain C and with an outside simulator, within 4.5 standard errors of both runs combined."""

import json
import math

import pytest

import simulator
from simulator.games.shiesta import KEEP, PICK_UP, Lay, has, strategy
from simulator.games.shiesta.ranks import find_rank
from tests.helpers import DATA

REFERENCE = json.loads((DATA / "reference.json").read_text())
CASES = {f"{source}-{place}": case for source, cases in REFERENCE.items() for place, case in enumerate(cases, 1)}
GAMES = {"shiesta": 400_000, "abroasta": 40_000}


def assert_agrees(ours, theirs, deviation, our_games, their_games):
    half_a_unit = 0.5 * 10 ** -len(repr(theirs).partition(".")[2])
    assert abs(ours - theirs) <= 4.5 * deviation * math.sqrt(1 / our_games + 1 / their_games) + half_a_unit


def deviation_of(counts, mean):
    return math.sqrt(sum(count * (int(value) - mean) ** 2 for value, count in counts.items()) / sum(counts.values()))


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_case_agrees(case):
    expected, games = case["expected"], 100_000 if case in REFERENCE["group"] else GAMES[case["game"]]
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


def test_an_outside_program_with_jokers_agrees():
    """github.com/roeinissim/shithead_web at 3fa59eb, over 40,000 games."""
    rules = (
        "hand_size=3 equal=true jokers=2 attack=joker glass=3 low_reverses=false skip=8 burn_again=true "
        "four_burns=true opening=free swap_seen=false max_turns=2000"
    )
    order = [find_rank(letter) for letter in "456789JQKA32TX"]
    first, last = tuple(order), tuple(order[::-1])

    def latest(view):
        for rank in last:
            if has(view.legal, rank):
                return rank
        return KEEP

    @strategy(swap=latest)
    def every_copy(view):
        for rank in first:
            if has(view.legal, rank):
                return Lay(rank, view.copies(rank))
        return PICK_UP

    games = 100_000
    ours = simulator.run("shiesta", every_copy, players=2, rules=rules.split(), games=games, seed=1).document
    both = 4.5 * math.sqrt(1 + 40_000 / games)
    assert ours["mean_length"] == pytest.approx(73.30, abs=both * 0.07)
    assert ours["seats"][0]["win_rate"] == pytest.approx(0.5015, abs=both * 0.0025)
    assert ours["unfinished"] / games == pytest.approx(0.0018, abs=both * math.sqrt(0.0018 / 40_000))


def test_a_tie_drawn_by_lot_favours_no_seat():
    games = 100_000
    error = math.sqrt(0.2 * 0.8 / games)
    first, lot = (
        simulator.run("shiesta", "saver", players=5, preset="shithead", rules={"starter_tie": tie}, games=games, seed=1)
        for tie in ("first", "lot")
    )
    assert list(first.seats.win_rate[[0, 4]]) == pytest.approx([0.217, 0.188], abs=4.5 * error + 0.0005)
    assert [*lot.seats.win_rate, *lot.seats.loss_rate] == pytest.approx([0.2] * 10, abs=4.5 * error)


def test_playing_out_does_not_change_who_wins():
    played_out, stopped = (
        simulator.run(
            "shiesta",
            ["saver", "highest"],
            players=4,
            preset="shithead",
            rules={"play_out": play_out, "max_turns": 1000},
            games=20_000,
            seed=1,
        )
        for play_out in (True, False)
    )
    assert played_out.unfinished > 8_000 > 100 * stopped.unfinished
    assert list(played_out.entrants.win_rate) == list(stopped.entrants.win_rate)
    assert played_out.entrants.win_rate[0] == pytest.approx(0.597, abs=0.016)  # 4.5 standard errors
