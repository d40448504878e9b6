"""Rule files as users name them, what they are told when one is wrong, and what a stored run keeps of them."""

from pathlib import Path

import pytest

import simulator
from simulator.errors import BadInput, StrategyFailed
from tests.helpers import cli, cli_json, figures, process, write

REPLAY_CARD = '''
    """Whoever lays the card goes again."""

    from simulator.games.shiesta import Rank

    def after_lay(table, seat, rank, count, card=Rank.EIGHT, least=1):
        if rank == card and count >= least:
            table.next_seat = seat
'''
RUN = {"games": 300, "seed": 1, "workers": 1}


def table_of(*words):
    return cli_json("rules", "shiesta", *words)["table"]


@pytest.mark.parametrize("typed", ["J", "jack", "11", " j "])
def test_a_parameter_is_a_rule_and_the_docstring_is_its_text(typed):
    write("Replay-Card.py", REPLAY_CARD)
    document = cli_json("rules", "shiesta", "--rule", f"replay_card.card={typed}", "--rule", "custom=./Replay-Card.py")
    assert document["table"]["changed_rules"] == {"custom": "Replay-Card.py", "replay_card.card": "J"}
    assert document["table"]["rules"]["replay_card.least"] == 1
    assert document["text"].endswith("- Replay-Card.py, with card=J, least=1: Whoever lays the card goes again.")


def test_a_rules_file_names_files_beside_it_and_may_give_the_table():
    write("c++/rules/replay.py", REPLAY_CARD)
    write("c++/base.toml", 'custom = ["rules/replay.py"]\nplayers = 3\ndecks = 2')
    write("ours/ours.toml", 'preset = "../c++/base.toml"\nreplay.card = 9')
    table = table_of("--preset", "ours/ours.toml")
    assert (table["players"], table["decks"]) == (3, 2)
    assert table["changed_rules"] == {"custom": "ours/../c++/rules/replay.py", "replay.card": "9"}
    table = table_of("--preset", "ours/ours.toml", "--players", 5, "--decks", 3, "--rule", "custom=none")
    assert (table["players"], table["decks"], table["changed_rules"]) == (5, 3, {})


@pytest.mark.slow
def test_each_preset_on_an_axis_gives_its_own_table():
    write("three.toml", "players = 3\ndecks = 2")
    simulator.sweep("shiesta", ["saver"], vary={"preset": ["three.toml", "karma"]}, out="run", **RUN)
    replays = [simulator.replay("run", cell=cell) for cell in (1, 2)]
    assert [(each.players, each.decks) for each in replays] == [(3, 2), (4, 1)]
    assert simulator.compare("shiesta", ["saver", "lowest"], preset="three.toml", **RUN).players == 3
    assert simulator.new_game("shiesta", preset="three.toml").players == 3


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("def afterlay(table, seat, rank, count): pass", "def after_lay(table, seat, rank, count):"),
        ("def on_pickup(table, seat, size): pass", "def after_pick_up(table, seat, size):"),
        ("def starter(table, usual): return 0\ndef may_play(t, s, r, u): pass", "line 2: def may_play"),
        ("def may_build(table, rank, top, usual): pass", "may_build is no hook of shiesta"),
        ("def when_taken(table, seat, size): pass", "def after_pick_up(table, seat, size):"),
        ("def after_lay(table, seat, rank, count):\n if rank == 'J': table.skip()", "line 2: if rank == 'J'"),
        ("def may_lay(t, s, r, u): return u or t.top in (2, 'A')", "Rank.JACK"),
        ("def after_pick_up(table, seat, size): table.reverse", "Write table.reverse(...)"),
        ("def may_lay(table, seat, rank, usual): table.skip()", "Use it in after_lay or after_pick_up"),
        ("def starter(table, usual): table.next_seat = 1", "starter cannot use table.next_seat"),
        ("x = 1", "It has no hook of shiesta"),
        ("def after_lay(table, seat, rank): pass", "def after_lay(table, seat, rank, count):"),
        ("def after_lay(table, rank, seat, count): pass", "def after_lay(table, seat, rank, count):"),
        ("def after_lay(table, seat, rank, card=8): pass", "has the wrong arguments"),
        ("def after_lay(*arguments): pass", "has the wrong arguments"),
        ("def starter(table, usual, seat): pass", "The parameter seat needs a default"),
        ("def starter(table, usual, seat='A'): pass", "The default of seat is 'A'"),
        ("starter = 2", "def starter(table, usual):"),
        ("import random\ndef starter(table, usual): return random.randrange(2)", "table.random_below(n)"),
        ("def starter(table, usual) return 1", "syntax error"),
    ],
)
def test_a_wrong_file_is_refused_with_the_right_form(text, said):
    result = cli("run", "shiesta", "--rule", f"custom={write('mine.py', text)}")
    assert (result.exit_code, said in result.stderr) == (2, True), result.stderr


def test_a_name_that_a_hook_binds_again_is_no_longer_taken_for_a_rank():
    text = (
        "def may_lay(table, seat, rank, usual):\n    rank = 'xxxxxxxxxxxJQKA?'[rank]\n    return usual or rank == 'J'"
    )
    assert cli("rules", "shiesta", "--rule", f"custom={write('mine.py', text)}").exit_code == 0


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("--rule custom=repaly.py", "Did you mean replay.py?"),
        ("--vary custom=none,other/thing.py", "There is no file"),
        ("--rule custom=replay", "it must be FILE.py"),
        ("--rule custom=replay.py+replay.py", "two files called replay.py"),
        ("--rule custom=skip.py", "skip is the name of an option"),
        ("--rule custom=8.py", "8 is a number"),
        (f"--rule custom={'+'.join(f'r{number}.py' for number in range(17))}", "the limit is 16"),
        ("--rule replay.card=9", "custom does not name that file"),
        ("--vary replay.card=8,9", "custom does not name that file"),
        ("--rule custom=replay.py --rule replay.crad=9", "Did you mean replay.card?"),
        ("--rule custom=replay.py --rule replay.card=1", "it must be a rank"),
        ("--rule custom=replay.py --vary card=8,9", "as in replay.card"),
    ],
)
def test_a_wrong_name_is_refused(words, said):
    write("replay.py", REPLAY_CARD)
    result = cli("sweep", "shiesta", *words.split())
    assert (result.exit_code, said in result.stderr) == (2, True), result.stderr


@pytest.mark.slow
def test_files_and_parameters_are_axes_also_in_a_study():
    write("rules/replay.py", REPLAY_CARD)
    study = """
        game = "shiesta"
        command = "sweep"
        games = 300
        seed = 1
        [[experiment]]
        vary = { custom = ["none", "../rules/replay.py"], replay.card = [5, 9] }
        [[experiment]]
        vary = { again = ["none", 5, 9] }
    """
    hooked, options = (each["cells"] for each in cli_json("batch", write("study/s.toml", study))["experiments"])
    assert [cell["entrants"] for cell in hooked] == [options[place]["entrants"] for place in (0, 0, 1, 2)]
    assert [cell["rules"].get("replay.card") for cell in hooked] == [None, None, "5", "9"]


FAILURES = {
    "after_lay(table, seat, rank, count):\n    if rank == 9:\n        table.give(seat, 0, 9, 4)": "not in that hand",
    "after_lay(table, seat, rank, count):\n    if rank == 9:\n        table.next_seat = 4": "no such seat",
    "after_lay(table, seat, rank, count):\n    if rank == 9:\n        return seat": "must return nothing",
    "may_lay(table, seat, rank, usual):\n    if rank == 9:\n        return 1\n    return usual": "True or False",
    "may_lay(table, seat, rank, usual):\n    if rank == 9:\n        table.memory[0] = 1\n    return usual": "read-only",
    "may_lay(table, seat, rank, usual):\n    limit = 2\n    return table.random_below(limit) > 0": "only reads",
    "starter(table, usual):\n    last = table.memory[0]\n    return table.hand_size(last)": "holds floats",
    "starter(table, usual):\n    half = 0.5\n    return half": "must return a whole number from 0 to 3",
}


@pytest.mark.slow
@pytest.mark.parametrize("text", FAILURES, ids=FAILURES.values())
def test_a_hook_that_fails_is_shown_with_its_line(text):
    rules = {"custom": write("mine.py", f"def {text}\n")}
    with pytest.raises(StrategyFailed) as failure:
        simulator.run("shiesta", rules=rules, **RUN)
    for said in (FAILURES[text], "mine.py, line 3: ", "cardsim replay shiesta", "--rule custom=mine.py"):
        assert said in str(failure.value)
    with pytest.raises(StrategyFailed, match=FAILURES[text]):
        state = simulator.new_game("shiesta", rules=rules, seed=1)
        while not state.is_over:
            state.apply(state.legal_moves()[0])


@pytest.mark.slow
def test_a_failure_exits_1_and_its_command_shows_the_game():
    write("mine.py", "def after_pick_up(table, seat, size, most=5):\n    table.draw(seat, 1 // (size < most))")
    failed = process("run", "shiesta", "--rule", "custom=mine.py", "--rule", "mine.most=4", "--games", 50, "--seed", 1)
    replayed = process(*failed.stderr.partition("To see the game: cardsim ")[2].splitlines()[0].split())
    assert (failed.returncode, replayed.returncode) == (1, 1)
    assert "takes the pile" in replayed.stdout
    assert "raised ZeroDivisionError" in replayed.stderr


@pytest.mark.slow
def test_an_effect_does_not_say_that_a_parameter_is_without_effect_where_its_file_is_absent():
    vary = {"custom": ["none", write("replay.py", REPLAY_CARD)], "replay.least": [1, 2]}
    finding = simulator.effect("shiesta", vary=vary, expert="none", **RUN).finding
    assert "With replay.least=2" not in finding
    assert "as in the first cell: custom=none, replay.least=1. A rule's parameter does nothing at a table" in finding


@pytest.mark.slow
def test_a_misspelt_member_is_refused_before_play():
    rules = {"custom": write("mine.py", "def starter(table, usual):\n    return table.hand_sise(0)")}
    with pytest.raises(BadInput, match=r"(?s)line 2.*Did you mean table\.hand_size\?"):
        simulator.run("shiesta", rules=rules, **RUN)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("condition", "falls_back"),
    [
        ("f'{rank:02}' == '08'", True),  # it does not compile
        ("rank * 2**62 // 2**62 == 8", True),  # the sample meets a guard
        ("rank == 8 and (table.turn < 140 or table.turn * 2**60 > 0)", False),  # only a rare deal does
    ],
)
def test_python_gives_the_meaning(condition, falls_back, capsys):
    text = f"def after_lay(table, seat, rank, count):\n    if {condition}:\n        table.skip()"
    options, rules = RUN | {"games": 60 if falls_back else 3000}, {"custom": write("mine.py", text)}
    result, expected = (simulator.run("shiesta", rules=each, **options).document for each in (rules, {"skip": 8}))
    assert result["length_counts"] == expected["length_counts"]
    assert falls_back or max(map(int, result["length_counts"])) > 150
    assert result["timing"]["plain_python"] == ["mine.py"] * falls_back
    assert ("mine.py runs as plain Python" in capsys.readouterr().err) == falls_back
    if falls_back:
        with pytest.raises(BadInput, match="--strict forbids"):
            simulator.sweep("shiesta", vary={"custom": ["none", "mine.py"]}, strict=True, **options)


@pytest.mark.slow
def test_a_stored_run_needs_no_files_and_runs_them_only_to_play(interrupt_after):
    write("cards.py", "from pathlib import Path\n\nPath('ran').touch()\nCARD = 5\n")
    write(
        "mine.py",
        REPLAY_CARD.replace("Rank.EIGHT", "CARD").replace("simulator.games.shiesta import Rank", "cards import CARD"),
    )
    options = {"vary": {"custom": ["none", "mine.py"]}, "chunk_size": 50, **RUN}
    whole = simulator.sweep("shiesta", ["saver", "master"], **options)
    interrupt_after(8)
    with pytest.raises(KeyboardInterrupt):
        simulator.sweep("shiesta", ["saver", "master"], out="run", **options)
    Path("cards.py").unlink()
    write("mine.py", "raise SystemExit")
    assert figures(simulator.resume("run")) == figures(whole)
    assert "goes_again" in set(simulator.replay("run", cell=2).moves["event"])

    Path("ran").unlink()
    result = simulator.load("run")
    assert result.to_terminal()
    for words in (["plot", "run"], ["report", "run"], ["resume", "run"]):
        assert cli(*words).exit_code == 0
    assert "Whoever lays the card goes again." in Path("run/report.html").read_text(encoding="utf-8")
    assert not Path("ran").exists()


@pytest.mark.slow
@pytest.mark.parametrize("game", ["shiesta", "abroasta"])
def test_a_new_rule_works(game):
    assert "--vary custom=none,ours.py" in cli("new", "rule", game, "ours.py").stdout
    result = simulator.sweep(game, vary={"custom": "none,ours.py"}, strict=True, **RUN)
    assert len({cell["mean_length"] for cell in result.document["cells"]}) == 2
    assert [cli("new", "rule", game, name).exit_code for name in ("ours.py", "decks.py", "ours.txt")] == [2] * 3
