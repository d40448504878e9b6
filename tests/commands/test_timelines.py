"""What the page of a game is given to show, against replays, advice and the review's own fields."""

import io
import re
import shlex
import statistics
from collections import Counter
from pathlib import Path

import pytest

import simulator
from simulator.commands.advise.evaluator import DecisionPoint, Evaluator
from simulator.commands.review import recorder
from simulator.commands.review.chances import with_chances
from simulator.commands.review.regret import RecordedChoice
from simulator.execution.driver import AS_GIVEN
from simulator.execution.jobs import Lineup
from simulator.games import registry, shiesta
from simulator.games.specs import read_spec
from simulator.games.table_config import read_config
from simulator.reporting.game_page import page_data
from simulator.reporting.timelines import Step, Timeline, read_timelines
from tests.helpers import DATA, ROOT, cli, cli_json, figures, games_on, write, write_class_strategy
from tests.release import folders

pytestmark = pytest.mark.usefixtures("little_work")

TABLE = {"players": 3, "preset": "shithead", "seed": 3}


def zones_at(game, step):
    return {(zone["seat"], zone["name"]): zone for zone in map(game["zones"].__getitem__, step["zones"])}


def all_of(zone):
    return Counter(zone["cards"] + zone["hidden"])


def play(monkeypatch, opponent="saver", typed="\n" * 500):
    monkeypatch.setattr("sys.stdin", io.StringIO(typed))
    return simulator.play("shiesta", opponent, **TABLE, out="game")


@pytest.mark.parametrize("table", [TABLE, {"players": 4, "seed": 1, "game": 2}], ids=["shithead", "published"])
def test_shiestas_steps_are_the_replays_turns(table):
    replay = simulator.replay("shiesta", ["lowest", "saver"], **table, html="page.html").document
    (game,) = games_on("page.html")
    names = [seat["strategy"] for seat in replay["seats"]]
    assert (game["names"], names[game["seat"]]) == (names, "lowest")
    told = [line for step in game["steps"][:-1] for line in step["lines"]]
    assert told == [f"{names[move['seat'] - 1]} {move['text']}." for move in replay["moves"]]
    pile, turns = [], {step["when"]: step for step in game["steps"] if step["lines"]}
    for turn in range(1, replay["length"] + 1):
        zones, moves = zones_at(game, turns[f"turn {turn}"]), [each for each in replay["moves"] if each["turn"] == turn]
        events = {each["event"] for each in moves}
        pile += moves[0]["cards"] if moves[0]["event"].endswith(("laid", "blind")) and "attacked" not in events else []
        assert zones[None, "pile"]["cards"] == pile
        pile = [] if events & {"picked_up", "failed_blind", "attacked", "burned"} else pile
        if (seat := moves[-1]["seat"] - 1, "hand") in zones:
            for name in ("hand", "face up", "face down"):
                assert all_of(zones[seat, name]) == Counter(moves[-1][name.replace(" ", "_")])
            assert not zones[seat, "face down"]["cards"]
        in_sight = sum(all_of(zone).total() for (_, name), zone in zones.items() if name != "stock")
        assert in_sight + sum(int(zones[None, name]["note"].split()[0]) for name in ("stock", "burnt")) == 52
    assert not any(zone["hidden"] for zone in game["zones"] if (zone["seat"], zone["name"]) == (game["seat"], "hand"))


@pytest.mark.slow
def test_abroastas_steps_are_the_replays_landings():
    words = "replay abroasta -s tactician -s lowest --players 3 --rule target=15 --seed 1 --html page.html"
    replay = cli_json(*words.split())
    (game,) = games_on(replay["html"])
    told = [line for step in game["steps"][:-1] for line in step["lines"]]
    assert len(told) == len(replay["moves"])
    assert all(move["text"].lower() in line.lower() for line, move in zip(told, replay["moves"], strict=True))
    for step in (step for step in game["steps"] if " race " in step["when"]):
        zones = zones_at(game, step)
        piles = [int(zone["note"].split()[0]) for zone in zones.values() if zone["seat"] is None and zone["cards"]]
        assert sum(piles) + sum(all_of(zones[seat, "hand"]).total() for seat in range(3)) == 52
    assert [int(zones_at(game, game["steps"][-1])[seat, "total"]["note"]) for seat in range(3)] == replay["scores"]
    assert "went unmeasured" in " ".join(game["notes"])
    assert "began at" not in " ".join(game["notes"])


@pytest.mark.slow
def test_a_game_in_one_file_is_drawn_from_its_zones_after_each_move():
    simulator.replay(str(ROOT / "examples/games/hearts.py"), "random", seed=1, html="page.html")
    (game,) = games_on("page.html")
    played = 0
    for step in game["steps"]:
        if laid := re.fullmatch(r".* moves (\w+) from their hand to the trick\.", "".join(step["lines"])):
            played += 1
            assert zones_at(game, step)[None, "trick"]["cards"][-1] == laid[1]
            assert laid[1] not in all_of(zones_at(game, step)[step["seat"], "hand"])
    assert played == 52
    first = zones_at(game, game["steps"][0])
    assert [len(first[seat, "hand"]["hidden"]) for seat in range(4)] == [0, 13, 13, 13]


@pytest.mark.slow
def test_a_plug_in_that_cannot_be_stepped_has_a_page_without_a_graph(monkeypatch):
    monkeypatch.setattr(registry, "REGISTERED", dict(registry.REGISTERED))
    from tests.games.high_card import HighCard

    simulator.register_game(HighCard())
    scores = simulator.replay("highcard", seed=1, html="page.html").scores
    (game,) = games_on("page.html")
    assert game["graph"] is None
    assert str(scores) in zones_at(game, game["steps"][-1])[None, "table"]["note"]


@pytest.fixture(scope="module")
def reviewed(tmp_path_factory):
    """A stored review of a player who makes many mistakes, with enough work to measure each choice."""
    folder = tmp_path_factory.mktemp("reviewed") / "out"
    return simulator.review(
        "shiesta", ["random", "saver"], **TABLE, games=4, guesses=40, afterwards="saver", out=folder
    )


@pytest.mark.slow
def test_a_stored_review_shows_the_games_of_its_costliest_decisions(reviewed):
    assert figures(simulator.load(reviewed.saved)) == figures(reviewed)
    timelines, worst = read_timelines(Path(reviewed.saved)), reviewed.document["worst"]
    assert [each.number for each in timelines] == list(dict.fromkeys(each["game"] for each in worst))[:3]
    for timeline in timelines:
        mistakes = [(step.when, step.choice) for step in timeline.steps if step.choice and step.choice.mistake]
        assert {(when, each.made, each.mistake.better, each.mistake.cost.value) for when, each in mistakes} == {
            (f"turn {each['turn']}" if each["turn"] else "the swap", each["made"], each["best"], each["cost"])
            for each in worst
            if each["game"] == timeline.number
        }
    assert [game["number"] for game in games_on(reviewed.report()[0])] == [each.number for each in timelines]


@pytest.mark.slow
def test_the_chances_at_a_mistake_are_those_of_advise(reviewed):
    worst, (timeline, *_) = reviewed.document["worst"][0], read_timelines(Path(reviewed.saved))
    choice = next(step.choice for step in timeline.steps if step.choice and step.when == f"turn {worst['turn']}")
    advice = cli_json(*shlex.split(worst["advise"])[1:], "--games", 4000, "--seed", 1)
    rates = {move["move"]: move["loss_rate"] for move in advice["moves"]}
    tolerance = 4 * (0.25 / 4000 + 0.25 / timeline.rollouts.samples) ** 0.5  # four standard errors at most
    assert tolerance < 0.05
    assert (choice.after.value, choice.before.value) == pytest.approx(
        (rates[worst["made"]], rates[choice.usual]), abs=tolerance
    )


@pytest.mark.slow
def test_choices_and_luck_add_up_to_the_result(reviewed):
    for timeline in read_timelines(Path(reviewed.saved)):
        replay = simulator.replay("shiesta", ["random", "saver"], **TABLE, game=timeline.number)
        (result,) = (step.result for step in timeline.steps if step.result is not None)
        assert result == (timeline.seat + 1 in replay.losers)
        first, sums = next(step.choice for step in timeline.steps if step.choice), timeline.rollouts
        assert sum(step.luck.value for step in timeline.steps if step.luck) == pytest.approx(sums.luck.value)
        assert first.before.value + sums.choices.value + sums.luck.value == pytest.approx(result)


@pytest.mark.slow
def test_luck_is_nil_on_average_and_poor_choices_are_not_taken_for_it(monkeypatch):
    monkeypatch.setattr("simulator.commands.review.chances._FEWEST_MEASURED", 500)
    sums = []
    for seed in range(40):
        table = {"players": 2, "seed": seed, "rules": {"max_turns": 300}, "out": f"{seed}"}
        simulator.review("shiesta", ["random", "saver"], **table, games=1, guesses=2, afterwards="saver")
        sums.append(read_timelines(Path(f"{seed}"))[0].rollouts)
    luck, choices = ([getattr(each, name).value for each in sums] for name in ("luck", "choices"))
    assert abs(statistics.fmean(luck)) < 3 * statistics.stdev(luck) / 40**0.5
    assert statistics.fmean(choices) > 3 * statistics.stdev(choices) / 40**0.5


def test_a_report_runs_no_code_of_the_users(monkeypatch):
    bot = write_class_strategy("bot.py")
    write(bot, Path(bot).read_text() + "open('ran', 'w').close()\n")
    play(monkeypatch, bot)
    write(bot, Path(bot).read_text() + "# changed, so that it would be run anew\n")
    Path("ran").unlink()
    assert cli("report", "game").exit_code == 0
    assert games_on("game/report.html")[0]["names"] == ["You", "bot.py", "bot.py #2"]
    for name in ("timelines.json", "origin.json"):
        Path("game", name).unlink()
        assert "cardsim replay game --html" in cli("report", "game").stderr
        assert "<script" not in Path("game/report.html").read_text(encoding="utf-8")
    assert not Path("ran").exists()


def test_a_game_without_a_stored_timeline_gets_the_same_page(monkeypatch):
    stored = games_on(play(monkeypatch).report()[0])
    simulator.replay("game", html="replay.html")
    Path("game/timelines.json").unlink()
    assert games_on(simulator.load("game").report()[0]) == stored
    assert games_on("replay.html")[0]["steps"] == stored[0]["steps"]


def test_a_review_of_a_persons_game_is_stored_with_its_page(monkeypatch):
    played = play(monkeypatch)
    assert cli("review", "game", "--guesses", 2, "--out", "again").exit_code == cli("report", "again").exit_code == 0
    (first,), (second,) = games_on(played.report()[0]), games_on("again/report.html")
    assert [step["lines"] for step in first["steps"]] == [step["lines"] for step in second["steps"]]
    assert "cardsim review DIR --seed 3 --by loss --guesses 2" in Path("again/report.md").read_text(encoding="utf-8")


@pytest.mark.slow
def test_a_game_of_version_1_1_is_shown():
    folders.unpack(DATA / "release-1.1")
    result = simulator.load("finished/play")
    (game,) = games_on(result.report()[0])
    assert len([step for step in game["steps"] if "made" in step]) == result.decisions > 0
    assert game["steps"][-2]["when"] == f"turn {result.length}"


def test_a_game_that_was_left_is_shown_as_far_as_it_came(monkeypatch):
    play(monkeypatch, typed="\n\n\n\nundo\nquit\n")
    assert "open page.html in a browser" in cli("replay", "game", "--html", "page.html").stdout
    (game,) = games_on("page.html")
    assert [step["made"] for step in game["steps"] if "made" in step] == ["2 J Q", "8"]
    assert game["notes"][0].startswith("You took back 1 move,")
    assert game["steps"][-1]["lines"] == ["The game was left here."]


def test_the_report_of_a_game_that_was_left_is_that_page(monkeypatch):
    play(monkeypatch, typed="\n\n\nquit\n")
    simulator.replay("game", html="page.html")
    assert games_on(*cli_json("report", "game")["files"]) == games_on("page.html")
    monkeypatch.setattr("sys.stdin", io.StringIO("\n" * 500))
    assert simulator.resume("game").is_over


def test_the_report_of_a_game_that_was_left_runs_no_code_of_the_users(monkeypatch):
    bot = write_class_strategy("bot.py")
    play(monkeypatch, bot, "\nquit\n")
    write(bot, Path(bot).read_text() + "open('ran', 'w').close()\n")
    Path("game/origin.json").unlink()
    refused = cli("report", "game")
    assert refused.exit_code == 2 and "cardsim replay game --html" in refused.stderr
    assert not Path("ran").exists()


def test_a_result_by_force_replaces_the_imagined_games():
    """A wins by force, which saver would miss, and any other move loses by force."""
    coach, rules = shiesta.GAME.coach(), {"low": "7", "low_reverses": False, "glass": "3"}
    saver = read_spec(shiesta.GAME, "saver", Path())
    lineup = Lineup(shiesta.GAME, read_config(shiesta.GAME, 2, None, rules, "shithead"), (saver, saver), AS_GIVEN, 1)
    state = coach.read_position(lineup.config, {"me": "5 7 7 A", "other": ["3 6 K"], "seen": "5 7 7 A"})

    def shown(made):
        point = DecisionPoint(state, sorted(coach.moves(state), key=lambda move: move.text != made), [0, 1])
        step = Step(when="turn 9", seat=0, lines=[], zones=[])
        timeline = Timeline(number=1, names=["You", "saver"], seat=0, is_person=True, steps=[step])
        recording = recorder.Recording(timeline, [(RecordedChoice(1, 1, point), step)])
        (game,) = page_data([with_chances(recording, Evaluator(coach, lineup, "loss"), [], 1, 1)])
        assert "A square is a result by force" in game["notes"][-1]
        return game["steps"][0]["reading"], game["steps"][0]["remarks"][0]["text"]

    assert shown("A") == (["0%"], "You chose A. Chance of losing: 0% (proved).")
    assert shown("5") == (
        ["0%", "100%"],
        "You chose 5. Chance of losing: 100% (proved, against the best play), and with A, 0% (proved).",
    )


def test_a_long_game_is_cut_and_has_no_result(monkeypatch):
    monkeypatch.setattr(recorder, "MOST_STEPS", 20)
    simulator.replay("shiesta", "saver", **TABLE, html="page.html")
    (game,) = games_on("page.html")
    assert 10 < len(game["steps"]) <= 20
    assert "Only the start" in game["notes"][0]
    assert all("made" in step for step in game["steps"] if "chances" in step)


def test_damaged_timelines_are_refused(monkeypatch):
    play(monkeypatch)
    write("game/timelines.json", Path("game/timelines.json").read_text().replace("saver", "other"))
    with pytest.raises(simulator.BadInput, match=r"timelines\.json is damaged"):
        simulator.load("game").report()


@pytest.mark.parametrize("name", ["mine.py", "", "nowhere/page.html", "folder.html"])
def test_a_page_is_refused_a_place_that_is_not_for_it(name):
    Path("folder.html").mkdir()
    refused = cli("replay", "shiesta", "--html", name)
    assert (refused.exit_code, [path.name for path in Path().iterdir()]) == (2, ["folder.html"])
    assert "ends in .html" in refused.stderr or "no folder nowhere" in refused.stderr
