"""Finding the games to review: those of a set-up, of a stored run, or of a person."""

import itertools
import time
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from simulator.commands.advise.evaluator_setup import announce, evaluator_for, threads_of
from simulator.commands.advise.session import Session
from simulator.commands.common.command import Scope
from simulator.commands.common.experiment import GameExperiment, experiment_class
from simulator.commands.common.options import TableOptions
from simulator.commands.common.setup import Setup, Sources, default_by, fill_seats, table_fields
from simulator.commands.common.stored import StoredRun, names_a_game, split_strategies
from simulator.commands.common.storing import store
from simulator.commands.review.chances import with_chances
from simulator.commands.review.costs import find_costs, review_fields
from simulator.commands.review.document import YOU, Review
from simulator.commands.review.options import DEFAULT_GAMES, ReviewOptions
from simulator.commands.review.recorder import Recording, record_strategies
from simulator.commands.review.regret import RecordedChoice
from simulator.commands.review.reviewer import MOST_CHOICES, record_choices
from simulator.commands.run.experiment import RunExperiment
from simulator.errors import BadInput
from simulator.execution.checking.fallback import with_fallback
from simulator.execution.driver import ROTATING
from simulator.execution.executors import Executor
from simulator.execution.faults import explain_fault
from simulator.execution.jobs import Lineup
from simulator.execution.simulation import Fault, seating_of
from simulator.execution.threads import interruptibly
from simulator.games.coaching import Coach, Move
from simulator.inputs.options import BY
from simulator.inputs.text import as_list, with_article
from simulator.kernel.match import share_of, winners_and_losers
from simulator.kernel.states import snapshot
from simulator.reporting.cells import By
from simulator.reporting.documents import Document, Timing
from simulator.reporting.timelines import write_timelines
from simulator.storage.folder import RunFolder

_WORST_SHOWN = 10
_GAMES_SHOWN = 3  # card by card, in a report


@dataclass(frozen=True)
class Source:
    """The games to review.

    Attributes:
        player: Who is reviewed.
        choices_of: Gives that player's choices in the game of a number.
        recording_of: Gives the recording of that game.
        by: The rate that the games were played for, if that was chosen.
    """

    setup: Setup
    lineup: Lineup
    games: int
    player: str
    choices_of: Callable[[int], Iterable[RecordedChoice]]
    recording_of: Callable[[int], Recording]
    by: str | None = None


class PlayedByPerson(GameExperiment):
    """An experiment that holds one game of a person's, whose choices can be reviewed."""

    lineup: Lineup
    by: By

    @abstractmethod
    def choices(self) -> Iterator[RecordedChoice]:
        """Yield the person's real choices so far."""

    @abstractmethod
    def recording(self) -> Recording:
        """Return the recording of the game so far."""


def review_source(options: ReviewOptions) -> Document:
    """Return the review that the options ask for, and store it if they name a folder."""
    if options.out is None:
        return _review(options, None)
    folder = RunFolder.for_new_run(options.out)
    with folder.claimed():
        return store(_review(options, folder), folder)


def _review(options: ReviewOptions, folder: RunFolder | None) -> Review:
    with Executor(**options.values(Scope.EXECUTION)) as executor:
        source = _unplayed(options) if names_a_game(options.source) else _stored(options)
        setup, lineup, coach = source.setup, source.lineup, source.setup.game.coach()
        by = options.by or source.by or default_by(setup.game, lineup.config)
        (afterwards,) = Sources().entrants(setup.game, [options.afterwards or coach.expert])
        seed = setup.seed if options.seed is None else options.seed
        interruptibly(lambda: Session(coach, lineup))
        evaluator, started = evaluator_for(coach, setup, lineup, afterwards, by), time.perf_counter()
        announce(executor, setup, evaluator, lineup)
        try:
            summary = find_costs(
                evaluator,
                source.choices_of,
                executor,
                seed=seed,
                games=source.games,
                most=_WORST_SHOWN,
                samples=options.guesses,
                has_real_opponents=evaluator.lineup.entrants[1:] == lineup.entrants[1:],
            )
        except Fault as fault:
            raise explain_fault(lineup, fault) from None
    resolved = {"games": source.games, "by": by, "afterwards": afterwards.as_typed}
    review = Review(
        **replace(setup, seed=seed).header("review", options, resolved, [afterwards]),
        **table_fields(setup.game, lineup.config),
        games=source.games,
        **review_fields(summary, evaluator, setup, source.player),
        timing=Timing.of(source.games, time.perf_counter() - started, setup.check.labels, setup.check.checked_deals),
    ).with_finding()
    if folder:
        numbers = list(dict.fromkeys(each.game for each in review.worst))[:_GAMES_SHOWN] or [1]
        recordings = (interruptibly(partial(source.recording_of, number)) for number in numbers)
        shown = [with_chances(each, evaluator, review.worst, seed, threads_of(executor)) for each in recordings]
        write_timelines(folder.path, shown)
    return review


def _unplayed(options: ReviewOptions) -> Source:
    setup = Setup.read(options.source, options.strategies, options, Sources())
    config = setup.config()
    lineup = setup.lineup(config, fill_seats(setup.entrants, config.players), ROTATING)
    return _of_first_entrant(setup, setup.check.checked(lineup), options.games or DEFAULT_GAMES)


def _stored(options: ReviewOptions) -> Source:
    objects, specs = split_strategies(as_list(options.strategies))
    fixed = next((name for name in TableOptions.declared() if name in options.given), "strategies" if specs else None)
    if fixed:
        raise BadInput(f"{options.flag(fixed)} has no effect on a stored game, whose set-up is fixed. Leave it out.")
    stored = StoredRun.open(options.source, objects, options.no_jit, options.strict)
    if stored.command == RunExperiment.command:
        run = RunExperiment.restore(stored)
        games = min(options.games or DEFAULT_GAMES, run.games_in(0, stored.fields))
        source = _of_first_entrant(run.setup, run.jobs[0].lineup, games)
        return source if run.options.by == BY.default else replace(source, by=run.options.by)
    if not issubclass(stored_class := experiment_class(stored.command), PlayedByPerson):
        held = with_article(stored.command)
        raise BadInput(f"{stored.folder.path} holds {held}. Review a folder from play or run, or name a game.")
    if options.games:
        raise BadInput("--games has no effect here: this folder holds one game. Leave it out.")
    played = stored_class.restore(stored)
    return Source(
        played.setup, played.lineup, 1, YOU, lambda _: played.choices(), lambda _: played.recording(), played.by
    )


def _of_first_entrant(setup: Setup, lineup: Lineup, games: int) -> Source:
    def choices_of(number: int) -> list[RecordedChoice]:
        return with_fallback(partial(_choices_of, setup.game.coach(), number=number), setup.check.updated(lineup))

    def recording_of(number: int) -> Recording:
        record = partial(record_strategies, number=number, deal=number, order=seating_of(lineup, number, 0))
        return with_fallback(record, setup.check.updated(lineup))

    return Source(setup, lineup, games, lineup.entrants[0].as_typed, choices_of, recording_of)


def _choices_of(coach: Coach, lineup: Lineup, number: int) -> list[RecordedChoice]:
    """Return the first entrant's choices in the game that has this number in `run` and `replay`."""
    session, order = Session(coach, lineup), seating_of(lineup, number, 0)

    def move() -> Move:
        return coach.move_of(snapshot(session.state), session.let_play())

    session.deal(number, order)
    choices = list(itertools.islice(record_choices(session, number, order, move), MOST_CHOICES))
    while not session.is_over:
        session.let_play()
    won, lost = (share_of(seats, order.index(0)) for seats in winners_and_losers(session.match, session.match.length))
    return [replace(choice, rewards={"win": won, "loss": -lost}) for choice in choices]
