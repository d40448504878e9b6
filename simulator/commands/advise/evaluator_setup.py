"""Setting up the evaluator for `advise`, `play` and `review`: who plays the rollouts, and by which rate."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from simulator.commands.advise.evaluator import Evaluator
from simulator.commands.common.setup import Setup, default_by
from simulator.errors import BadInput
from simulator.execution.checking.differential import DifferentialCheck
from simulator.execution.driver import AS_GIVEN
from simulator.execution.executors import Executor
from simulator.execution.jobs import Lineup
from simulator.execution.threads import interruptibly, usable_cores
from simulator.games.bundled import is_expert
from simulator.games.coaching import Coach, TableCoach
from simulator.games.game import Game, TableConfig
from simulator.games.specs import Entrant, notes_on
from simulator.reporting.words import joined


def table_coach(game: Game, command: str) -> TableCoach:
    """Return the game's coach, or raise BadInput if it cannot serve a `command` that reads typed moves."""
    coach = game.coach()
    if not isinstance(coach, TableCoach) or (command == "advise" and not coach.reads_positions):
        raise BadInput(
            f"{command} needs a game whose turns can be typed, and {game.name} is not one. "
            f"To judge a strategy's moves, use: cardsim review {game.as_typed} -s SPEC"
        )
    return coach


def threads_of(executor: Executor) -> int:
    """Return the number of threads to play rollouts on."""
    return executor.workers or usable_cores()


def new_evaluator(coach: Coach, setup: Setup, config: TableConfig, seated: Sequence[Entrant], by: str) -> Evaluator:
    """Return an evaluator whose rollout policies are `seated`, starting with that of the seat to be evaluated.

    If that is the game's expert, and no goal is given for it, it plays for the rate `by`.
    """
    me, *others = seated = [each.as_rollout_policy() for each in seated]
    if (
        is_expert(setup.game, me)
        and "goal" in me.options.keys() - me.given.keys()
        and by != default_by(setup.game, config)
    ):
        seated = [me.with_values({"goal": "win" if by == "win" else "survive"}), *others]
    if setup.no_jit:  # --no-jit applies to the real games only
        setup = replace(setup, check=DifferentialCheck(setup.game, seated, mismatches=setup.sources.mismatches))
    lineup = setup.check.checked(setup.lineup(config, seated, AS_GIVEN))
    return interruptibly(lambda: Evaluator(coach, lineup, by))


def evaluator_for(coach: Coach, setup: Setup, real: Lineup, afterwards: Entrant, by: str) -> Evaluator:
    """Return an evaluator for the first entrant of a `real` line-up, whose seat is played on by `afterwards`.

    The other entrants play their own seats. If any is too slow for rollouts, the game's expert replaces them all.
    """

    def substituted(substitute: Entrant, player: Entrant) -> Entrant:
        """Return the substitute with the traits that were given for the player."""
        return substitute.with_values({name: player.given[name] for name in real.game.traits if name in player.given})

    (expert,), (me, *others) = setup.sources.entrants(real.game, coach.expert), real.entrants
    evaluator = new_evaluator(coach, setup, real.config, [substituted(expert, me), *others], by)
    if interruptibly(evaluator.is_slow):
        others = [substituted(expert, each) for each in others]
    return new_evaluator(coach, setup, real.config, [substituted(afterwards, me), *others], by)


def announce(executor: Executor, setup: Setup, evaluator: Evaluator, real: Lineup | None = None) -> None:
    """Say who runs as plain Python, and what else is unusual about the rollouts and any `real` games."""
    config, notify = evaluator.lineup.config, executor.status.notify
    setup.check.announce(notify)
    of_real_games = [*config.notes, *notes_on(config, real.entrants)] if real else []
    for note in (*of_real_games, *notes_on(config, evaluator.lineup.entrants)):
        notify(note)


def who_plays(evaluator: Evaluator) -> dict[str, Any]:
    """Return the fields of a document that say what its rollouts assume."""
    afterwards, *others = (each.as_typed for each in evaluator.lineup.entrants)
    return {"by": evaluator.by, "afterwards": afterwards, "against": joined(list(dict.fromkeys(others)))}
