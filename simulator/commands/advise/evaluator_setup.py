"""What `advise`, `play` and `review` share: their options, and setting up a judge."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from simulator.commands.advise.document import RankedMove
from simulator.commands.advise.evaluator import DecisionPoint, Evaluator
from simulator.commands.common.setup import Setup
from simulator.errors import BadInput
from simulator.execution.checking.differential import DifferentialCheck
from simulator.execution.driver import AS_GIVEN
from simulator.execution.executors import Executor
from simulator.execution.jobs import Lineup
from simulator.execution.threads import interruptibly, usable_cores
from simulator.games.coaching import Coach, TableCoach
from simulator.games.game import Game, TableConfig
from simulator.games.specs import Entrant, notes_on
from simulator.reporting.words import joined
from simulator.search.comparison import PairedComparison
from simulator.statistics.intervals import Estimate


def table_coach(game: Game, command: str) -> TableCoach:
    coach = game.coach()
    if not isinstance(coach, TableCoach):
        raise BadInput(
            f"{command} needs a game whose turns can be typed, and {game.name} is not one. "
            f"To judge a strategy's moves, use: cardsim review {game.name} -s SPEC"
        )
    return coach


def default_by(game: Game, config: TableConfig) -> str:
    """Return the rate to judge by without --by: the loss where players care about that, and otherwise the win."""
    return "loss" if game.losses_matter(config) else "win"


def threads_of(executor: Executor) -> int:
    return executor.workers or usable_cores()


def new_evaluator(coach: Coach, setup: Setup, config: TableConfig, seated: Sequence[Entrant], by: str) -> Evaluator:
    """`seated` has an entrant for each seat, starting with the one that is judged."""
    me, *others = seated
    if (
        me.name == setup.game.expert
        and "goal" in me.options.keys() - me.given.keys()
        and by != default_by(setup.game, config)
    ):
        seated = [me.with_values({"goal": "win" if by == "win" else "survive"}), *others]
    if setup.no_jit:  # that is for the real games
        setup = replace(setup, check=DifferentialCheck(setup.game, seated, mismatches=setup.sources.mismatches))
    lineup = setup.check.checked(setup.lineup(config, seated, AS_GIVEN))
    return interruptibly(lambda: Evaluator(coach, lineup, by))


def evaluator_for(coach: Coach, setup: Setup, real: Lineup, afterwards: Entrant, by: str) -> Evaluator:
    """For the first of a real line-up. The others play themselves, unless that is too slow."""

    def standing_in(stand_in: Entrant, player: Entrant) -> Entrant:
        return stand_in.with_values({name: player.given[name] for name in real.game.traits if name in player.given})

    (expert,), (me, *others) = setup.sources.entrants(real.game, coach.expert), real.entrants
    evaluator = new_evaluator(coach, setup, real.config, [standing_in(expert, me), *others], by)
    if interruptibly(evaluator.is_slow):
        others = [standing_in(expert, each) for each in others]
    return new_evaluator(coach, setup, real.config, [standing_in(afterwards, me), *others], by)


def announce(executor: Executor, setup: Setup, evaluator: Evaluator, real: Lineup | None = None) -> None:
    """Say who runs as plain Python, and what else is unusual about the imagined games and any real ones."""
    config, notify = evaluator.lineup.config, executor.status.notify
    setup.check.announce(notify)
    of_real_games = [*config.notes, *notes_on(config, real.entrants)] if real else []
    for note in (*of_real_games, *notes_on(config, evaluator.lineup.entrants)):
        notify(note)


def who_plays(evaluator: Evaluator) -> dict[str, Any]:
    """The fields of a document that say what its imagined games assume."""
    afterwards, *others = (each.as_typed for each in evaluator.lineup.entrants)
    return {"by": evaluator.by, "afterwards": afterwards, "against": joined(list(dict.fromkeys(others)))}


def ranked(evaluator: Evaluator, point: DecisionPoint, outcomes: PairedComparison) -> list[RankedMove]:
    """Return the question's moves with their figures, best first."""
    going_out = evaluator.going_out(point)
    ranking, judged = outcomes.ranking(going_out), []
    for place in ranking:
        (wins, losses), (behind, low, high) = outcomes.rates(place), outcomes.behind(ranking[0], place)
        assert behind is not None and low is not None and high is not None
        if place == going_out:  # its result is certain
            wins, losses = (Estimate(rate.value, rate.value, rate.value) for rate in (wins, losses))
        judged.append(
            RankedMove(
                move=point.moves[place].text,
                **wins.fields("win_rate"),
                **losses.fields("loss_rate"),
                behind=behind,
                low=low,
                high=high,
                verdict="best" if place == ranking[0] else "worse" if low > 0 else "close",
                unfinished=int(outcomes.unfinished[place]),
                goes_out=place == going_out,
            )
        )
    return judged
