"""Giving advice: reading a typed position, and ranking its moves by rollouts."""

import time

from simulator.commands.advise.document import Advice
from simulator.commands.advise.evaluator import DecisionPoint, rank_moves
from simulator.commands.advise.evaluator_setup import announce, new_evaluator, table_coach, threads_of, who_plays
from simulator.commands.advise.options import AdviseOptions
from simulator.commands.common.command import Scope
from simulator.commands.common.setup import Setup, Sources, default_by, fill_seats, table_fields
from simulator.errors import BadInput
from simulator.execution.executors import Executor
from simulator.games.coaching import MOST_MOVES
from simulator.games.registry import find_game
from simulator.games.table_config import PLAYERS
from simulator.inputs.text import as_list, counted
from simulator.kernel.chance import key_of
from simulator.reporting.documents import Document, Timing


def advise_on(options: AdviseOptions) -> Document:
    """Return every legal move of the position that the options give, best first."""
    coach, players = table_coach(find_game(options.game), "advise"), _count_seats(options)
    specs = [options.afterwards or coach.expert, *(as_list(options.against) or [coach.expert])]
    if len(specs) > players:
        raise BadInput(f"--against is given {len(specs) - 1} times, for {counted(players - 1, 'other player')}.")
    with Executor(**options.values(Scope.EXECUTION)) as executor:
        setup = Setup.read(options.game, None, options, Sources(), lambda _: specs, players)
        config = setup.config({"players": players})  # the position says it, whatever a rules file does
        state, by = coach.read_position(config, options.position()), options.by or default_by(setup.game, config)
        if not (moves := coach.moves(state)):
            raise BadInput(f"This position has more than {MOST_MOVES:,} moves, which is the most that can be judged.")
        evaluator = new_evaluator(coach, setup, config, fill_seats(setup.entrants, players), by)
        announce(executor, setup, evaluator)
        in_turn = [state.match.seat, *coach.following(state)]
        point, started = DecisionPoint(state, moves, [*map(in_turn.index, range(players))]), time.perf_counter()
        comparison = evaluator.compare_on_threads(
            point,
            key_of(setup.seed),
            options.games,
            threads_of(executor),
            lambda done, total: executor.status.show_steps(done, total, "guesses"),
        )
    ranked, seconds = rank_moves(evaluator, point, comparison), time.perf_counter() - started
    afterwards, *against = (each.as_typed for each in setup.entrants)
    resolved = {"strategies": None, "afterwards": afterwards, "against": against, "by": by}
    return Advice(
        **setup.header("advise", options, resolved),
        **table_fields(setup.game, config),
        games=comparison.samples,
        **who_plays(evaluator),
        instruction=coach.instruction(state, next(move for move in moves if move.text == ranked[0].move)),
        forced=not moves[0].answers,
        moves=ranked,
        position=coach.position(state),
        turn=coach.turn(state),
        summary=coach.summary(state),
        timing=Timing.of(comparison.samples * len(moves), seconds, setup.check.labels, setup.check.checked_deals),
    ).with_finding()


def _count_seats(options: AdviseOptions) -> int:
    if options.me is None or not options.other:
        raise BadInput(
            "Give your own cards with --me, and each other player's with --other, as HAND / FACE UP / FACE DOWN. "
            'For example: --me "4 9 9 / 2 10 A / ?3" --other "?3 / 5 6 8 / ?3"'
        )
    seats = PLAYERS.read("players", 1 + len(options.other))
    if options.players is not None and PLAYERS.read("players", options.players) != seats:
        raise BadInput(f"--players is {options.players}, but --me and --other give {seats} seats. Leave it out.")
    return seats
