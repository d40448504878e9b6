"""Measure speed and memory, each as a ratio of two alternating measurements. Run it on an otherwise idle machine."""

import argparse
import importlib
import json
import os
import platform
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple
from unittest import mock

import numpy as np

import simulator
from simulator.commands.common.setup import Sources
from simulator.commands.run.experiment import RunExperiment
from simulator.commands.run.options import RunOptions
from simulator.execution import specialising_policy
from simulator.execution.executors import Executor
from simulator.execution.jobs import JobTracker
from simulator.execution.simulation import Simulation
from simulator.games import find_game
from simulator.inputs.text import format_value

YARDSTICK = Path(__file__).parent / "yardstick"
EXAMPLES = Path(__file__).absolute().parents[1] / "examples"
HEARTS = EXAMPLES / "games" / "hearts.py"
CARDSIM = [sys.executable, "-m", "simulator"]
LINEUPS = {"shiesta": ["saver", "saver", "lowest", "lowest"], "abroasta": ["hoarder", "highest", "lowest", "lowest"]}
MIXED_LINEUPS = {
    "shiesta": ["saver", "lowest", "highest", "random", "saver", "lowest"],
    "abroasta": ["hoarder", "highest", "lowest", "random", "hoarder", "lowest"],
}
GAMES = {"shiesta": 1_000_000, "abroasta": 100_000}  # with one deck, the fewest for which code is specialised
ODD_RULES = {"shiesta": {"equal": True}, "abroasta": {"penalty": 12}}
SHORT_JOB_DIVISOR = 4  # a short job plays GAMES divided by this

# Spelled out, so that it cannot share the built-in strategy's machine code.
COPY_OF_SAVER = """
from simulator.games.shiesta import Lay, cheapest, dearest, has, strategy

@strategy(swap=lambda view: dearest(view, view.legal))
def copy(view):
    rank = cheapest(view, view.legal)
    return Lay(rank, 1 if has(view.rules.free, rank) else view.copies(rank))
"""
WITH_MIN = """
from simulator.games.shiesta import lay_usual, save_dearest, strategy

@strategy(swap=save_dearest)
def with_min(view):
    return lay_usual(view, min(view.legal, key=view.cost))
"""
# By the option that each restates: the game, the option's value, and the rule file.
HOOKS = {
    "skip": ("shiesta", 8, "def after_lay(table, seat, rank, count):\n    if rank == 8:\n        table.skip()"),
    "equal": ("shiesta", True, "def may_lay(table, seat, rank, usual):\n    return usual or rank == table.top"),
    "special_lead": (
        "shiesta",
        False,
        "def may_lay(table, seat, rank, usual):\n    normal = table.rules.normal\n"
        "    return usual and (table.top > 0 or rank in normal\n"
        "        or not (table.hand or table.face_up_ranks(seat)) & normal)",
    ),
    "penalty": ("abroasta", 12, "def round_score(table, seat, usual):\n    return usual + 4 * table.club_fours"),
}

Measure = Callable[[], float]


class Case(NamedTuple):
    """One row of the output: two measurements, and how often to take them if not as `--rounds` says."""

    name: str
    ours: Measure
    other: Measure
    rounds: int | None = None


def cardsim_rate(game: str, specs: Sequence[str], games: int, command: Any = simulator.run, **options: Any) -> float:
    """Return the games a second that a command plays, by default on one worker."""
    return command(game, specs, games=games, quiet=True, **{"workers": 1} | options).timing["games_per_second"]


def c_rate(program: str, specs: Sequence[str], games: int, copies: int = 1, **options: Any) -> float:
    """Return the games a second that copies of a C program play together, by the wall clock."""
    if not Path(program).exists():
        source, compiler = YARDSTICK / f"{program}.c", os.environ.get("CC", "gcc")
        subprocess.run([compiler, "-O3", "-march=native", source, "-lm", "-o", program], check=True)
    command = [f"./{program}", f"games={games}", *(f"{name}={format_value(value)}" for name, value in options.items())]
    command += [word for spec in specs for word in ("-s", spec)]
    started = time.perf_counter()
    running = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(copies)]
    played = sum(json.loads(each.communicate()[0])["games"] for each in running)
    return played / (time.perf_counter() - started)


def against_c() -> Iterator[Case]:
    """Yield the cases that compare cardsim with the C programs in yardstick/."""
    shithead = dict(find_game("shiesta").presets["shithead"].rules)
    tables = [(game, " ".join(specs), specs, 1, {}) for game, specs in LINEUPS.items()]
    tables += [(game, "six mixed baselines, 3 decks", specs, 3, {}) for game, specs in MIXED_LINEUPS.items()]
    tables += [("shiesta", "shithead, four saver", ["saver"] * 4, 1, shithead)]
    for game, name, specs, decks, rules in tables:
        games = -(-GAMES[game] // decks)
        ours = partial(cardsim_rate, game, specs, games, decks=decks, rules=rules)
        yield Case(
            f"{game}, {name}: games/s against C", ours, partial(c_rate, game, specs, games // 2, decks=decks, **rules)
        )
    size = LINEUPS["shiesta"], GAMES["shiesta"] // 2
    yield Case("one_table.c against C", partial(c_rate, "one_table", *size), partial(c_rate, "shiesta", *size))
    for game, specs in LINEUPS.items():
        size = game, specs, GAMES[game] // SHORT_JOB_DIVISOR
        yield Case(f"{game}, the first table in a short job", partial(cardsim_rate, *size), partial(c_rate, *size))
        size = game, [*specs[1:], specs[0]], size[2]  # no long job has this order, so the cache has no code for it
        yield Case(f"{game}, a short job at a new table", partial(cardsim_rate, *size), partial(c_rate, *size))
        rules = ODD_RULES[game]
        ours, theirs = partial(cardsim_rate, *size, rules=rules), partial(c_rate, *size, **rules)
        yield Case(f"{game}, a short job with rules that are no preset's", ours, theirs)


def against_openspiel() -> Iterator[Case]:
    """Yield the cases that compare cardsim with OpenSpiel's Crazy Eights."""
    import pyspiel

    ours = partial(our_turns, "shiesta", LINEUPS["shiesta"], GAMES["shiesta"])
    name = "shiesta's turns/s against OpenSpiel's crazy_eights decisions/s"
    yield Case(name, ours, partial(openspiel_decisions, "crazy_eights"))
    yield _stepping(pyspiel.load_game("crazy_eights"))


def our_turns(game: str | Path, specs: Sequence[str], games: int) -> float:
    """Return the turns a second that a run plays on one worker."""
    result = simulator.run(game, specs, games=games, workers=1, quiet=True)
    return result.timing["games_per_second"] * result.mean_length


def openspiel_decisions(name: str) -> float:
    """Return the decisions a second that OpenSpiel's C++ makes in one of its games, which it deals, at random."""
    import pyspiel

    game = pyspiel.load_game(name)
    bots = [pyspiel.make_uniform_random_bot(player, player) for player in range(game.num_players())]
    states = [game.new_initial_state() for _ in range(1000)]
    started = time.perf_counter()
    for seed, state in enumerate(states):
        pyspiel.evaluate_bots(state, bots, seed)
    seconds = time.perf_counter() - started
    return sum(step.player >= 0 for state in states for step in state.full_history()) / seconds


def games_in_one_file() -> Iterator[Case]:
    """Yield the cases that compare games in one file with OpenSpiel's, and with a plug-in that has its own engine."""
    sys.path.append(str(EXAMPLES / "crazy-eights"))
    importlib.import_module("crazy_eights")
    games, name = 200_000, "hearts.py, four random: decisions/s against OpenSpiel's hearts"
    yield Case(name, partial(our_turns, HEARTS, ["random"], games), partial(openspiel_decisions, "hearts"))
    one_file = str(HEARTS.with_stem("crazy_eights"))
    for spec in ("random", "thrifty"):
        rates = (partial(cardsim_rate, game, [spec], games) for game in (one_file, "eights"))
        yield Case(f"crazy_eights.py, four {spec}: games/s against the plug-in", *rates)


def _stepping(game: Any) -> Case:
    """Return the case in which both sides give an observation and a mask at each step, for actions drawn beforehand."""
    env, rng, histories, actions = simulator.vector_env("shiesta", 1024), np.random.default_rng(1), [], []
    for _ in range(200):
        state = game.new_initial_state()
        while not state.is_terminal():
            state.apply_action(rng.choice(state.legal_actions()))
        histories.append([(step.player >= 0, step.action) for step in state.full_history()])
    masks = env.reset(1).masks
    for _ in range(500):
        actions.append((masks * (1 + rng.random(masks.shape))).argmax(axis=1))
        masks = env.step(actions[-1]).masks

    def their_steps() -> float:
        started = time.perf_counter()
        for history in histories:
            state = game.new_initial_state()
            for is_decision, action in history:
                if is_decision:
                    state.observation_tensor()
                    state.legal_actions_mask()
                state.apply_action(action)
        return sum(is_decision for each in histories for is_decision, _ in each) / (time.perf_counter() - started)

    def our_steps() -> float:
        env.reset(1)
        started = time.perf_counter()
        for each in actions:
            env.step(each)
        return len(actions) * env.size / (time.perf_counter() - started)

    return Case("vector_env of 1,024 games against crazy_eights stepped from Python: steps/s", our_steps, their_steps)


def tree_search() -> Iterator[Case]:
    """Yield the case in which each side's tree search plays Hearts, without passing, against three random players."""
    import pyspiel

    iterations, table = 200, {"rules": {"passing": False}, "players": 4, "seed": 1}
    options = RunOptions.read(str(HEARTS), [f"mcts:iterations={iterations}", "random"], **table)
    simulation = Simulation(RunExperiment(options, Sources()).jobs[0].lineup)
    game, rng = pyspiel.load_game("hearts", {"pass_cards": False}), np.random.default_rng(1)
    bot = pyspiel.ISMCTSBot(1, pyspiel.RandomRolloutEvaluator(1, 1), 10.0, iterations)

    def our_iterations() -> float:
        imagined = simulation.state.scratch_states[0].match  # each iteration begins one game there
        before, started = imagined.games_begun, time.process_time()
        simulation.play(1, 60)
        return (imagined.games_begun - before) / (time.process_time() - started)

    def their_iterations() -> float:
        searches, seconds = 0, 0.0
        for _ in range(5):
            state = game.new_initial_state()
            while not state.is_terminal():
                if state.current_player() == 0 and len(state.legal_actions()) > 1:
                    started = time.process_time()
                    action = bot.step(state)
                    searches, seconds = searches + 1, seconds + time.process_time() - started
                else:
                    action = rng.choice(state.legal_actions())
                state.apply_action(action)
        return searches * iterations / seconds

    yield Case("hearts, mcts against OpenSpiel's ISMCTS: iterations/s", our_iterations, their_iterations)


def strategies() -> Iterator[Case]:
    """Yield the cases that time users' strategies and the stronger built-in ones."""
    Path("copy_of_saver.py").write_text(COPY_OF_SAVER)
    Path("with_min.py").write_text(WITH_MIN)
    shiesta = partial(cardsim_rate, "shiesta", games=GAMES["shiesta"], players=4)
    copied = ["copy_of_saver.py"] * 2 + ["lowest"] * 2
    yield Case(
        "a user's copy of saver against the built-in", partial(shiesta, copied), partial(shiesta, LINEUPS["shiesta"])
    )
    yield Case(
        "min(view.legal, key=...) against cheapest, in all seats",
        partial(shiesta, ["with_min.py"]),
        partial(shiesta, ["saver"]),
    )
    for game, baseline in (("shiesta", "saver"), ("abroasta", "highest")):
        rate = partial(cardsim_rate, game, games=GAMES[game], players=3)
        name = f"{game}, tactician in one seat of three against {baseline} in all"
        yield Case(name, partial(rate, ["tactician", baseline]), partial(rate, [baseline]), 3)
        ours = partial(rate, ["master", baseline], games=GAMES[game] // 20)
        theirs = partial(c_rate, game, [baseline] * 3, GAMES[game] // SHORT_JOB_DIVISOR)
        yield Case(f"{game}, master in one seat of three against C", ours, theirs)
    for spec, rival, games in (("search", "saver", 300), ("planner", "master", 30)):
        rate = partial(cardsim_rate, "shiesta", players=3)
        name = f"{spec} in one seat of three against {rival} in all"
        yield Case(name, partial(rate, [spec, rival], games), partial(rate, [rival], 100 * games), 3)


def hooks() -> Iterator[Case]:
    """Yield the cases that compare a rule file with the option whose games it gives."""
    for name, (game, value, text) in HOOKS.items():
        Path(file := f"as_{name}.py").write_text(text)
        rate = partial(cardsim_rate, game, LINEUPS[game], GAMES[game], strict=True)
        title = f"{game}, {name}={format_value(value)} as a hook against the option"
        yield Case(title, partial(rate, rules={"custom": file}), partial(rate, rules={name: value}))


def cpu_seconds(game: str, spec: str, games: int, is_checked: bool) -> float:
    """Return the processor's time for a table of one user's strategy, with or without the checks during play."""
    run, executor = (
        RunExperiment(RunOptions.read(game, spec, games=games, seed=1), Sources()),
        Executor(1, quiet=True),
    )
    with executor:
        run.setup.check.sample([run.jobs[0].lineup])
        started = time.process_time()
        if is_checked:
            run.setup.check.play(executor, run.jobs, JobTracker(1))
        else:
            executor.play(run.jobs, JobTracker(1))
        return time.process_time() - started


def differential_check() -> Iterator[Case]:
    """Yield the case that measures the cost of the differential check."""
    Path("with_min.py").write_text(WITH_MIN)
    seconds = partial(cpu_seconds, "shiesta", "with_min.py", GAMES["shiesta"])
    name = "a user's strategy in all seats: CPU seconds with the differential check against none"
    yield Case(name, partial(seconds, True), partial(seconds, False), 21)


def sweep_rate(specialise_at: int) -> float:
    """Return the games a second of a sweep whose cells are each far too short for code of their own."""
    vary = {"players": range(2, 7), "hand_size": range(2, 6)}
    with mock.patch.object(specialising_policy, "SPECIALISE_AT", specialise_at):
        return cardsim_rate("shiesta", ["saver", "lowest"], GAMES["shiesta"] // 8, simulator.sweep, vary=vary)


def commands() -> Iterator[Case]:
    """Yield the cases that measure the cost of counting events and of comparing."""
    for game, specs in LINEUPS.items():
        rate = partial(cardsim_rate, game, specs, GAMES[game])
        yield Case(f"{game}, --events against none", partial(rate, events=True), rate)
    rate = partial(cardsim_rate, "shiesta", ["saver", "lowest", "highest", "random"], GAMES["shiesta"])
    yield Case("shiesta, compare against run", partial(rate, simulator.compare), rate)
    name = "shiesta, a sweep of 20 tables: games/s on shared code against general code"
    yield Case(name, partial(sweep_rate, specialising_policy.SPECIALISE_AT), partial(sweep_rate, 10**9), 3)


def cores() -> Iterator[Case]:
    """Yield the cases that measure the gain from a second core."""
    size = "shiesta", LINEUPS["shiesta"], 2 * GAMES["shiesta"]
    yield Case("two workers against one", partial(cardsim_rate, *size, workers=2), partial(cardsim_rate, *size))
    size = *size[:2], GAMES["shiesta"] // 2
    yield Case("two copies of C against one", partial(c_rate, *size, copies=2), partial(c_rate, *size))


def cluster() -> Iterator[Case]:
    """Yield the case that compares a local Dask cluster with threads."""
    games = round(20 * cardsim_rate("shiesta", LINEUPS["shiesta"], 3_000_000, workers=2))
    rate = partial(cardsim_rate, "shiesta", LINEUPS["shiesta"], games, workers=2)
    yield Case("a local Dask cluster against threads, for 20 seconds", partial(rate, scheduler="local"), rate, 1)


def wall_seconds(command: Sequence[str], cold: bool = False) -> float:
    """Return the seconds that a command takes. If `cold`, it starts with no compiled code."""
    environment = os.environ | ({"NUMBA_CACHE_DIR": tempfile.mkdtemp(dir=".")} if cold else {})
    started = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True, env=environment)
    return time.perf_counter() - started


def start_up() -> Iterator[Case]:
    """Yield the cases that time a short run, with and without cached code."""
    imports = partial(wall_seconds, [sys.executable, "-c", "import numba, pandas"])
    for game, cold in (("shiesta", False), ("shiesta", True), ("abroasta", True)):
        run = partial(wall_seconds, [*CARDSIM, "run", game, "--games", "1000", "--no-save"], cold)
        name = f"{game}, {'cold' if cold else 'warm'} start: seconds against importing Numba and pandas"
        yield Case(name, run, imports)


def peak_megabytes(*arguments: str, **variables: str) -> float:
    """Return the peak memory of Python, run with these arguments and environment variables."""
    # A small process in between, because a child's peak starts at the size of the process that made it.
    measure = "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, capture_output=True); "
    measure += "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    peak = int(
        subprocess.check_output([sys.executable, "-c", measure, sys.executable, *arguments], env=os.environ | variables)
    )
    return peak / (2**20 if sys.platform == "darwin" else 2**10)


def memory() -> Iterator[Case]:
    """Yield the cases that show how memory grows with the number of games and of tables."""
    for words in ("run", "compare", "run --keep-games"):
        peak = partial(peak_megabytes, *CARDSIM[1:], *words.split(), "shiesta", "--games")
        peak("1M")  # compiling takes more memory than any run
        yield Case(f"{words}: peak MB at 10M games against 1M", partial(peak, "10M"), partial(peak, "1M"), 1)
    rows = "import simulator; rows = simulator.load('kept').game_rows()"
    frame = simulator.run("shiesta", games=10**6, keep_games=True, out="kept", quiet=True).game_rows()
    megabytes = frame.memory_usage(deep=True).sum() / 2**20
    name = "game_rows() of 1M games: the process's peak MB against the frame's"
    yield Case(name, partial(peak_megabytes, "-c", rows), lambda: megabytes, 1)
    yield Case("peak MB after 80 specialised tables against 40", *(partial(_peak_after_tables, n) for n in (80, 40)), 1)


def _peak_after_tables(count: int) -> float:
    """Return the peak memory of a fresh process that links code for `count` tables, with an empty cache."""
    program = "import simulator, sys; from simulator.games.shiesta import GAME; type(GAME).default_games = 100\n"
    program += (
        f"for n in range({count}): simulator.run('shiesta', games=100, rules={{'max_turns': 900 + n}}, workers=1)"
    )
    return peak_megabytes("-c", program, NUMBA_CACHE_DIR=tempfile.mkdtemp(dir="."))


PARTS = {
    each.__name__: each
    for each in (
        against_c,
        against_openspiel,
        games_in_one_file,
        tree_search,
        strategies,
        hooks,
        differential_check,
        commands,
        cores,
        start_up,
        memory,
        cluster,
    )
}


def processor() -> str:
    """Return the processor's model name."""
    info = Path("/proc/cpuinfo")
    names = [
        line.partition(":")[2].strip()
        for line in (info.read_text() if info.exists() else "").splitlines()
        if line.startswith("model name")
    ]
    return names[0] if names else platform.processor()


def format_number(number: float) -> str:
    """Return a measurement as text, with decimals only below 100."""
    return f"{number:,.0f}" if number >= 100 else f"{number:.2f}"


def main() -> None:
    """Measure the chosen parts, and print a Markdown table."""
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--rounds", type=int, default=9, help="measurements of each side (default 9)")
    arguments = parser.parse_args()
    print(f"{processor()}, {os.cpu_count()} cores, Python {platform.python_version()}\n")
    print("| measure | cardsim | the other | ratio |\n| --- | --: | --: | --: |")
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for part in arguments.only:
            for case in PARTS[part]():
                pairs = [(case.ours(), case.other()) for _ in range(case.rounds or max(1, arguments.rounds))]
                ours, other = map(median, zip(*pairs, strict=True))
                ratio = median(one / two for one, two in pairs)
                print(f"| {case.name} | {format_number(ours)} | {format_number(other)} | {ratio:#.3g} |", flush=True)


if __name__ == "__main__":
    main()
