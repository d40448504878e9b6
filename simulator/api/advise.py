"""What to play in one position."""

import time
from collections.abc import Sequence
from typing import Any, Unpack

from simulator.advice.advising import weigh
from simulator.advice.judge import Question
from simulator.errors import BadInput
from simulator.execution.executor import Executor
from simulator.experiments.judging import (
    JudgingOptions,
    announce,
    new_judge,
    ranked,
    read_by,
    table_coach,
    threads_of,
    who_plays,
)
from simulator.experiments.options import Number, Options, Spec
from simulator.experiments.setup import Setup, Sources, fill_seats
from simulator.experiments.trial import table_of
from simulator.games.coaching import MOST_MOVES
from simulator.games.conditions import PLAYERS
from simulator.games.registry import find_game
from simulator.inputs.text import counted, listed
from simulator.kernel.chance import key_of
from simulator.reporting.documents import Timing
from simulator.reporting.kinds.advise import Advice
from simulator.reporting.result import Result

_POSITION = ("swap", "me", "other", "pile", "stock", "gone", "seen", "turn", "seat", "anticlockwise")


class AdviseOptions(JudgingOptions, total=False):
    other: str | Sequence[str] | None
    others: Sequence[str] | None
    pile: str | None
    stock: Number
    gone: str | None
    seen: str | None
    turn: Number
    seat: Number
    anticlockwise: bool
    swap: bool
    against: Spec | Sequence[Spec] | None
    afterwards: Spec | None
    games: Number


def advise(game: str, me: str | None = None, **options: Unpack[AdviseOptions]) -> Result:
    """Every legal move of a position, best first. `me` and each `other` are written HAND / FACE UP / FACE DOWN."""
    given = Options.of(options, AdviseOptions, game=game, me=me)
    coach = table_coach(find_game(game), "advise")
    given["other"], given["swap"] = listed(given.get("other")) + listed(given.get("others")), given.flag("swap")
    given["anticlockwise"] = given.flag("anticlockwise")
    players, typed = _count_seats(given), {name: given[name] for name in _POSITION if name in given}
    specs = [given.get("afterwards", coach.expert), *(listed(given.get("against")) or [coach.expert])]
    if len(specs) > players:
        raise BadInput(f"--against is given {len(specs) - 1} times, for {counted(players - 1, 'other player')}.")
    with Executor(**given.take_workers()) as executor:
        setup = Setup.read(Options(given, players=players), Sources(), lambda _: specs)
        conditions, guesses = setup.conditions(), given.games()
        state, by = coach.read_position(conditions, typed), read_by(given, setup.game, conditions)
        if not (moves := coach.moves(state)):
            raise BadInput(f"This position has more than {MOST_MOVES:,} moves, which is the most that can be judged.")
        judge = new_judge(coach, setup, conditions, fill_seats(setup.entrants, players), by)
        announce(executor, setup, judge)
        in_turn = [state.match.seat, *coach.following(state)]
        question, started = Question(state, moves, [*map(in_turn.index, range(players))]), time.perf_counter()
        outcomes = weigh(
            judge,
            question,
            key_of(setup.seed),
            guesses,
            threads_of(executor),
            lambda done, total: executor.progress.show_steps(done, total, "guesses"),
        )
    judged = ranked(judge, question, outcomes)
    afterwards, *against = (each.as_typed for each in setup.entrants)
    own: dict[str, Any] = {"strategies": None, "afterwards": afterwards, "against": against, "by": by, "games": guesses}
    document = Advice(
        **setup.header("advise", setup.stored_options() | typed | own),
        **table_of(setup.game, conditions),
        games=outcomes.guesses,
        **who_plays(judge),
        instruction=coach.instruction(state, next(move for move in moves if move.text == judged[0].move)),
        forced=not moves[0].answers,
        moves=judged,
        position=coach.position(state),
        turn=coach.turn(state),
        summary=coach.summary(state),
        timing=Timing.of(
            outcomes.guesses * len(moves), time.perf_counter() - started, setup.check.labels, setup.check.checked_deals
        ),
    )
    return Result.of(document.concluded())


def _count_seats(given: Options) -> int:
    if "me" not in given or not given["other"]:
        raise BadInput(
            "Give your own cards with --me, and each other player's with --other, as HAND / FACE UP / FACE DOWN. "
            'For example: --me "4 9 9 / 2 10 A / ?3" --other "?3 / 5 6 8 / ?3"'
        )
    seats = PLAYERS.read("players", 1 + len(given["other"]))
    if "players" in given and given.read("players", PLAYERS) != seats:
        raise BadInput(f"--players is {given['players']}, but --me and --other give {seats} seats. Leave it out.")
    return seats
