"""Where a person or a strategy went wrong."""

import itertools
import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Unpack

from simulator.advice.reviewing import MOST_CHOICES, Choice, choices_in
from simulator.advice.sitting import Sitting
from simulator.api.play import HumanGame
from simulator.api.replay import names_a_game
from simulator.api.run import RunPlan
from simulator.errors import BadInput
from simulator.execution.driver import ROTATING
from simulator.execution.executor import Executor
from simulator.execution.fallback import with_fallback
from simulator.execution.faults import explain_fault
from simulator.execution.jobs import Lineup
from simulator.execution.pools import interruptibly
from simulator.execution.worker import Fault, seating_of
from simulator.experiments.experiment import stored_fields
from simulator.experiments.judging import JudgingOptions, announce, judge_for, read_by
from simulator.experiments.options import BY, Number, Options, Spec, TableOptions
from simulator.experiments.reviews import find_costs, review_fields
from simulator.experiments.setup import Setup, Sources, fill_seats
from simulator.experiments.trial import table_of
from simulator.games.coaching import Coach, Move
from simulator.inputs.options import Whole, read_seed
from simulator.inputs.text import listed, with_article
from simulator.kernel.states import snapshot
from simulator.reporting.documents import Timing
from simulator.reporting.kinds.review import YOU, Review
from simulator.reporting.result import Result
from simulator.storage.folder import RunFolder
from simulator.usercode.strategy import Strategy

DEFAULT_GAMES, MOST_GAMES = 200, 100_000
_GUESSES = Whole(low=2, high=10_000, default=None)
_WORST_SHOWN = 10

Source = tuple[Setup, Lineup, int, str, Callable[[int], Iterable[Choice]]]  # with its games, and who is judged


class ReviewOptions(JudgingOptions, total=False):
    games: Number
    guesses: Number
    afterwards: Spec | None
    no_jit: bool


def review(
    source: str | Path | None = None, strategies: Spec | Iterable[Spec] | None = None, **options: Unpack[ReviewOptions]
) -> Result:
    """Judge your moves in a folder from `play`, or those of the first strategy: in a game, or in a stored run."""
    given = Options.of(options, ReviewOptions, strategies=strategies)
    guesses = given.read("guesses", _GUESSES)
    if (given.games() or 0) > MOST_GAMES:
        raise BadInput(f"A review takes {MOST_GAMES:,} games at most, since it tries each move of each many times.")
    with Executor(**given.take_workers()) as executor:
        is_new = source is not None and names_a_game(source)
        setup, lineup, games, player, choices_of = _new(source, given) if is_new else _stored(source, given)
        coach, by = setup.game.coach(), read_by(given, setup.game, lineup.conditions)
        (afterwards,) = Sources().entrants(setup.game, [given.get("afterwards", coach.expert)])
        seed = read_seed(given["seed"]) if "seed" in given else setup.seed
        interruptibly(lambda: Sitting(coach, lineup))
        judge, started = judge_for(coach, setup, lineup, afterwards, by), time.perf_counter()
        announce(executor, setup, judge, lineup)
        try:
            findings = find_costs(
                judge, choices_of, executor, seed=seed, games=games, most=_WORST_SHOWN, guesses=guesses
            )
        except Fault as fault:
            raise explain_fault(lineup, fault) from None
    own = {"games": games, "guesses": guesses, "by": by, "afterwards": afterwards.as_typed}
    document = Review(
        **replace(setup, seed=seed).header("review", setup.stored_options() | own, [afterwards]),
        **table_of(setup.game, lineup.conditions),
        games=games,
        **review_fields(findings, judge, setup, player),
        timing=Timing.of(games, time.perf_counter() - started, setup.check.labels, setup.check.checked_deals),
    )
    return Result.of(document.concluded())


def _new(game: object, given: Options) -> Source:
    setup = Setup.read(Options(given, game=game), Sources())
    conditions = setup.conditions()
    lineup = setup.lineup(conditions, fill_seats(setup.entrants, conditions.players), ROTATING)
    return _of_strategy(setup, setup.check.checked(lineup), given.games() or DEFAULT_GAMES)


def _stored(source: str | Path | None, given: Options) -> Source:
    objects = [each for each in listed(given["strategies"]) if isinstance(each, Strategy)]
    fixed = [
        name.removesuffix("s") if name == "rules" else name for name in TableOptions.__annotations__ if name in given
    ]
    for option in fixed + ["strategy"] * (len(objects) < len(given["strategies"])):
        raise BadInput(f"--{option} has no effect on a stored game, whose set-up is fixed. Leave it out.")
    folder = RunFolder.existing(source)
    stored, no_jit, strict = stored_fields(folder), given.flag("no_jit"), given.flag("strict")
    if stored["command"] == RunPlan.command:
        plan = RunPlan.restore(stored, folder, objects, no_jit, strict)
        if plan.method.by != BY.default:
            given.setdefault("by", plan.method.by)
        games = min(given.games() or DEFAULT_GAMES, plan.games_in(0, stored))
        return _of_strategy(plan.setup, plan.jobs[0].lineup, games)
    if stored["command"] != HumanGame.command:
        held = with_article(stored["command"])
        raise BadInput(f"{folder.path} holds {held}. Review a folder from play or run, or name a game.")
    if "games" in given:
        raise BadInput("--games has no effect here: this folder holds one game. Leave it out.")
    game = HumanGame.restore(stored, folder, objects, no_jit, strict)
    given.setdefault("by", game.by)
    return game.setup, game.lineup, 1, YOU, lambda _: game.choices()


def _of_strategy(setup: Setup, lineup: Lineup, games: int) -> Source:
    def choices_of(number: int) -> list[Choice]:
        return with_fallback(partial(_choices_of, setup.game.coach(), number=number), setup.check.updated(lineup))

    return setup, lineup, games, lineup.entrants[0].as_typed, choices_of


def _choices_of(coach: Coach, lineup: Lineup, number: int) -> list[Choice]:
    """The game is the one of this number in `run` and `replay`."""
    sitting, order = Sitting(coach, lineup), seating_of(lineup, number, 0)

    def move() -> Move:
        return coach.move_of(snapshot(sitting.state), sitting.let_play())

    sitting.deal(number, order)
    return list(itertools.islice(choices_in(sitting, number, order, move), MOST_CHOICES))
