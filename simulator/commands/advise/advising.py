"""Giving advice: reading a typed position, and ranking its moves by proofs and rollouts."""

import time
from collections.abc import Sequence
from typing import Any

from simulator.commands.advise.document import Advice, RankedMove
from simulator.commands.advise.evaluator import DecisionPoint, Evaluator, rank_moves
from simulator.commands.advise.evaluator_setup import announce, new_evaluator, table_coach, threads_of, who_plays
from simulator.commands.advise.options import AdviseOptions
from simulator.commands.advise.proofs import main_lines, with_proofs
from simulator.commands.advise.reasons import likeliest_line, traces_of, what_it_turns_on, when_it_changes
from simulator.commands.common.command import Scope
from simulator.commands.common.setup import Setup, Sources, default_by, fill_seats, table_fields
from simulator.errors import BadInput
from simulator.execution.executors import Executor
from simulator.execution.threads import interruptibly
from simulator.games.coaching import MOST_MOVES, Turn
from simulator.games.registry import find_game
from simulator.games.specs import Entrant
from simulator.games.table_config import PLAYERS
from simulator.inputs.text import as_list, counted
from simulator.kernel.chance import bits_at, key_of
from simulator.kernel.match import NOBODY
from simulator.reporting.documents import Document, Timing
from simulator.search.rollouts import PairedComparison

_SHARE_OF_OTHER_LINEUPS = 0.2  # of the budget, for each one that is tried to see whether the best move changes
_SHARE_WHEN_ALL_IS_PROVED = 0.1
_TRACES = 3  # the rollouts that give likely lines have determinizations of their own


def advise_on(options: AdviseOptions) -> Document:
    """Return every legal move of the position that the options give, best first."""
    coach, players = table_coach(find_game(options.game), "advise"), _count_seats(options)
    specs = [options.afterwards or coach.expert, *(as_list(options.against) or [coach.expert])]
    if len(specs) > players:
        raise BadInput(f"--against is given {len(specs) - 1} times, for {counted(players - 1, 'other player')}.")
    with Executor(**options.values(Scope.EXECUTION)) as executor:
        setup = Setup.read(options.game, None, options, Sources(), lambda _: specs, players)
        config = setup.config({"players": players})  # the position says it, whatever a preset file does
        state, by = coach.read_position(config, options.position()), options.by or default_by(setup.game, config)
        if not (moves := coach.moves(state)):
            raise BadInput(f"This position has more than {MOST_MOVES:,} moves, which is the most that can be judged.")
        evaluator = new_evaluator(coach, setup, config, fill_seats(setup.entrants, players), by)
        announce(executor, setup, evaluator)
        in_turn = [state.match.seat, *coach.following(state)]
        point, started = DecisionPoint(state, moves, [*map(in_turn.index, range(players))]), time.perf_counter()
        point = interruptibly(lambda: with_proofs(evaluator, point))
        share = _SHARE_WHEN_ALL_IS_PROVED if len(point.proofs) == len(moves) else 1.0
        comparison = _compare(executor, evaluator, point, setup, options.games, share=share)
        ranked, seconds = rank_moves(evaluator, point, comparison), time.perf_counter() - started
        best = next(move for move in moves if move.text == ranked[0].move)
        why = interruptibly(lambda: _add_lines(evaluator, point, ranked, key_of(setup.seed), comparison.samples))
        if by == "win" and state.match.winner != NOBODY:
            why.append("The player who is out has already won. Use --by loss for what is still at stake.")

        def compare_with(seated: Sequence[Entrant]) -> PairedComparison:
            other = new_evaluator(coach, setup, config, seated, by)
            return _compare(executor, other, point, setup, None, share=_SHARE_OF_OTHER_LINEUPS, most=comparison.samples)

        plain, expert = setup.sources.entrants(setup.game, [setup.game.default_lineup[0], coach.expert])
        why += when_it_changes(evaluator, point, best, plain, expert, compare_with)
    afterwards, *against = (each.as_typed for each in setup.entrants)
    resolved = {"strategies": None, "afterwards": afterwards, "against": against, "by": by}
    return Advice(
        **setup.header("advise", options, resolved),
        **table_fields(setup.game, config),
        games=comparison.samples,
        **who_plays(evaluator),
        instruction=coach.instruction(state, best),
        why=why,
        forced=not moves[0].answers,
        moves=ranked,
        position=coach.position(state),
        turn=coach.turn(state),
        summary=coach.summary(state),
        timing=Timing.of(comparison.samples * len(moves), seconds, setup.check.labels, setup.check.checked_deals),
    ).with_finding()


def _compare(
    executor: Executor, evaluator: Evaluator, point: DecisionPoint, setup: Setup, games: int | None, **limits: Any
) -> PairedComparison:
    def show(done: int, total: int) -> None:
        executor.status.show_steps(done, total, "guesses")

    return evaluator.compare_on_threads(point, key_of(setup.seed), games, threads_of(executor), show, **limits)


def _add_lines(evaluator: Evaluator, point: DecisionPoint, ranked: list[RankedMove], key: int, games: int) -> list[str]:
    """Give each ranked move its line, and return the sentences on what the best one's next turns depend on."""
    lines, sentences, by_text = main_lines(evaluator, point), list[str](), {move.text: move for move in point.moves}
    for each in ranked:
        move, is_best = by_text[each.move], each is ranked[0]
        if move not in point.proofs and evaluator.coach.turn(point.state):  # no turn follows a swap at once
            traces = traces_of(evaluator, point, move, bits_at(key, _TRACES), games, is_best)
            lines[move] = likeliest_line(traces)
            sentences += what_it_turns_on(traces, evaluator.by) if is_best else ()
        line = lines.get(move) or [Turn(point.state.match.seat, move.text)]
        each.line, each.line_players = [turn.text for turn in line], [point.order[turn.seat] for turn in line]
    return sentences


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
