"""A person against strategies, in the terminal."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any, Self

from msgspec import convert, to_builtins

from simulator.commands.advise.document import RankedMove
from simulator.commands.advise.evaluator import DecisionPoint, Evaluator, rank_moves
from simulator.commands.advise.evaluator_setup import announce, evaluator_for, table_coach, threads_of
from simulator.commands.advise.proofs import with_proofs
from simulator.commands.advise.session import Session
from simulator.commands.common.setup import Setup, Sources, default_by, fill_seats, table_fields
from simulator.commands.common.stored import StoredRun
from simulator.commands.play.document import Played, Undone, undone_in_words
from simulator.commands.play.human import ME, HumanPlayer, Request, Screen
from simulator.commands.play.options import PlayOptions
from simulator.commands.review.chances import with_chances
from simulator.commands.review.costs import find_costs, review_fields
from simulator.commands.review.document import YOU, CostlyDecision
from simulator.commands.review.recorder import Recording, record_session
from simulator.commands.review.regret import RecordedChoice, RegretSummary
from simulator.commands.review.reviewer import record_choices
from simulator.commands.review.sources import PlayedByPerson
from simulator.errors import BadInput, StrategyFailed
from simulator.execution.driver import AS_GIVEN
from simulator.execution.executors import Executor
from simulator.execution.faults import explain_in_place
from simulator.execution.simulation import Fault
from simulator.execution.threads import interruptibly
from simulator.games.coaching import Move
from simulator.games.registry import find_game
from simulator.games.table_config import PLAYERS
from simulator.inputs.text import as_list, shell_line
from simulator.kernel.bits import each
from simulator.kernel.chance import bits_at, key_of
from simulator.kernel.hooks import HookFailed
from simulator.kernel.match import A_HOOK, Event, winners_and_losers
from simulator.reporting.documents import Json, SeatFields, Timing
from simulator.reporting.timelines import Timeline, write_timelines
from simulator.storage.disk import damaged
from simulator.storage.folder import RunFolder

_WORST_SHOWN = 3


class PlayExperiment(PlayedByPerson):
    """One game of a person's. Only the seed and their moves are stored, since those fix all the rest."""

    command = "play"

    def __init__(self, options: PlayOptions, sources: Sources) -> None:
        super().__init__(options, sources)
        self.coach = coach = table_coach(find_game(options.game, sources.files), self.command)
        named = len(as_list(options.strategies))
        players = named + 1 if named > 1 else PLAYERS.default
        self.setup = setup = Setup.read(
            options.game, options.strategies, options, sources, lambda _: [coach.opponent], players
        )
        config = setup.config()
        if named >= config.players:
            raise BadInput(
                f"You and {named} strategies need {named + 1} seats. Use --players {named + 1}, or fewer -s."
            )
        (self.expert,) = sources.entrants(setup.game, coach.expert)
        opponents = fill_seats(setup.entrants, config.players - 1)
        # The strategy in the person's seat is never asked. One game needs no speed, so users' code runs as Python.
        self.lineup = setup.lineup(config, [self.expert, *opponents], AS_GIVEN).with_users_in_python
        self.by, self.order = options.by or default_by(setup.game, config), range(config.players)
        self.seats = [SeatFields(seat=1, strategy=YOU, spec=YOU)]
        self.seats += [
            SeatFields(seat=seat, strategy=who.label, spec=who.spec) for seat, who in enumerate(opponents, 2)
        ]
        self.names = [YOU.capitalize(), *(who.label for who in opponents)]
        self.moves: list[str] = []
        self.undone: list[Undone] = []

    def resolved_options(self) -> dict[str, Any]:
        return {"by": self.by}

    @classmethod
    def restore(cls, stored: StoredRun) -> Self:
        game = super().restore(stored)
        game.load_progress(stored.folder, stored.fields)
        return game

    def load_progress(self, folder: RunFolder, checkpoint: Json) -> None:
        progress = checkpoint.get("progress", checkpoint)
        self.moves = list(progress.get("moves", []))
        self.undone = convert(progress.get("undone", []), list[Undone])
        try:
            with suppress(StrategyFailed):  # it fails again in the game itself, which a replay shows up to there
                interruptibly(lambda: self._replay_moves(Session(self.coach, self.lineup)))
        except _IllegalStoredMove as error:
            raise damaged(folder.path, error) from None

    def prepare(self, executor: Executor) -> None:
        interruptibly(lambda: Session(self.coach, self.lineup))

    @cached_property
    def evaluator(self) -> Evaluator:
        """The evaluator for hints and for the review at the end."""
        return evaluator_for(self.coach, self.setup, self.lineup, self.expert, self.by)

    def play(self, executor: Executor, folder: RunFolder | None) -> Played:
        evaluator, started = self.evaluator, time.perf_counter()
        announce(executor, self.setup, evaluator, self.lineup)
        session, summary, screen = Session(self.coach, self.lineup), RegretSummary(), Screen()
        table, config = self._document(session, summary, 0).describe_table(), self.lineup.config
        screen.greet(f"{table}, seed {self.setup.seed}", config.custom.in_words(config.rules) if config.custom else [])
        request = None
        while (request := self._play_interactively(session, screen, executor, folder, request)) is Request.UNDO:
            self.undone.append(Undone(number=len(self.moves), move=self.moves.pop()))
            self._save(folder)
            screen.say(f"You take back {self.undone[-1].move}.", "cyan")
            session = Session(self.coach, self.lineup)  # the opponents forget what came after, as on resuming
        screen.say()
        if session.is_over:
            winners, losers = winners_and_losers(session.match, session.match.length)
            screen.say(
                "You win!" if ME in each(winners) else "You lose." if ME in each(losers) else "Game over.", "bold"
            )
            screen.say("Looking back at your decisions...", "dim")
            screen.say()
            summary = find_costs(
                evaluator, lambda _: self.choices(), executor, seed=self.setup.seed, games=1, most=_WORST_SHOWN
            )
        document = self._document(session, summary, time.perf_counter() - started)
        if folder and session.is_over:
            write_timelines(folder.path, [self.timeline(document.worst, threads_of(executor))])
        return document

    def _play_interactively(
        self, session: Session, screen: Screen, executor: Executor, folder: RunFolder | None, last: Request | None
    ) -> Request | None:
        """Replay the moves so far in a new session, and play on. Return what broke the game off, if anything did.

        `last` is what broke it off before.
        """
        human = HumanPlayer(self.coach, session, screen, self.names, self.by, lambda: self._hint(session, executor))
        with _naming_the_folder(session, folder), _explaining_faults(session):
            interruptibly(lambda: self._replay_moves(session, human.clear_messages))
            if last is Request.UNDO:  # they have just seen how the position came about
                interruptibly(lambda: _let_others_play(session))
                human.clear_messages()
            while not session.is_over:
                if self.coach.is_in(session.state, ME):
                    human.show_messages()
                if session.match.seat != ME:
                    interruptibly(session.let_play)
                    continue
                if isinstance(move := human.ask(may_undo=bool(self.moves)), Request):
                    return move
                self.moves.append(move.text)
                self._save(folder)
                session.make(move.answers)
        human.show_ending()
        return None

    def _save(self, folder: RunFolder | None) -> None:
        if folder:
            undone = {"undone": to_builtins(self.undone)} if self.undone else {}
            self.save_progress(folder, {"moves": self.moves, **undone})

    def _hint(self, session: Session, executor: Executor) -> list[RankedMove]:
        if not (moves := self.coach.moves(session.state)):
            return []
        point = interruptibly(lambda: with_proofs(self.evaluator, DecisionPoint(session.state, moves, self.order)))
        key = bits_at(key_of(self.setup.seed), -2 - len(self.moves))
        samples = None if len(moves) > 1 else 1
        comparison = self.evaluator.compare_on_threads(point, key, samples, threads_of(executor), lambda *_: None)
        return rank_moves(self.evaluator, point, comparison)

    def _replay_moves(self, session: Session, before_each: Callable[[], None] = lambda: None) -> None:
        """Deal, and replay the game up to the person's last move, calling `before_each` before each of theirs."""
        with _explaining_faults(session):
            session.deal(1, self.order)
            for text in self.moves:
                _let_others_play(session)
                before_each()
                self._replay_move(session, text)

    def play_again(self, on_event: Callable[[Any, Event], None]) -> Session:
        """Replay the game as far as it came, and return its session. `on_event` takes the state and each event."""
        session = Session(self.coach, self.lineup)
        session.simulation.watch(on_event)
        self._replay_moves(session)
        with _explaining_faults(session):
            _let_others_play(session)
        return session

    def _replay_move(self, session: Session, text: str) -> Move:
        try:
            if session.is_over:
                raise BadInput("The game is over.")
            move = self.coach.read_move(session.state, text)
        except BadInput as error:
            raise _IllegalStoredMove(f"the move {text} does not fit the game. {error}") from None
        session.make(move.answers)
        return move

    def _stored_moves(self, session: Session) -> Callable[[], Move | None]:
        """Return a function that makes the person's next move in the session, and returns None after the last."""
        texts = iter(self.moves)
        return lambda: self._replay_move(session, text) if (text := next(texts, None)) else None

    def choices(self) -> Iterator[RecordedChoice]:
        """Yield the person's real choices so far."""
        session = Session(self.coach, self.lineup)
        with _explaining_faults(session):
            session.deal(1, self.order)
            yield from record_choices(session, 1, self.order, self._stored_moves(session))

    def recording(self) -> Recording:
        session = Session(self.coach, self.lineup)
        timeline = Timeline(number=1, names=self.names, seat=ME, is_person=True)
        timeline.notes += filter(None, [undone_in_words(self.undone)])
        with _explaining_faults(session):
            return record_session(session, 1, self.order, timeline, self._stored_moves(session))

    def timeline(self, worst: Sequence[CostlyDecision], workers: int) -> Timeline:
        """Return the game's timeline with its chances of losing, in which these decisions are marked."""
        return with_chances(interruptibly(self.recording), self.evaluator, worst, self.setup.seed, workers)

    def _document(self, session: Session, summary: RegretSummary, seconds: float) -> Played:
        return Played(
            **self.header(),
            **table_fields(self.setup.game, self.lineup.config),
            games=1,
            seats=self.seats,
            moves=self.moves,
            undone=self.undone,
            is_over=session.is_over,
            **outcome_fields(session),
            **review_fields(summary, self.evaluator, self.setup, YOU),
            timing=Timing.of(1, seconds),
        )


class _IllegalStoredMove(Exception):
    """A stored move is not legal at its place in the game."""


@contextmanager
def _explaining_faults(session: Session) -> Iterator[None]:
    try:
        yield
    except Fault as fault:
        raise explain_in_place(session.simulation, fault) from None


@contextmanager
def _naming_the_folder(session: Session, folder: RunFolder | None) -> Iterator[None]:
    """Add the command that shows the session's game to a failure in that game itself, and not in a hint's."""
    try:
        yield
    except HookFailed as failure:
        if not folder or session.match.at_fault != A_HOOK:
            raise
        raise HookFailed(f"{failure}\nTo see the game: {shell_line(['cardsim', 'replay', str(folder.path)])}") from None


def _let_others_play(session: Session) -> None:
    while not session.is_over and session.match.seat != ME:
        session.let_play()


def outcome_fields(session: Session) -> dict[str, Any]:
    """Return the fields of a document that say how the session's game ended, with seats counted from 1."""
    match = session.match
    length = match.length if session.is_over else 0
    winners, losers = winners_and_losers(match, length) if session.is_over else (0, 0)
    return {
        "scores": [seat.score for seat in match.seats[: match.players]] if length else None,
        "winners": [seat + 1 for seat in each(winners)],
        "losers": [seat + 1 for seat in each(losers)],
        "length": length or None,
    }


EXPERIMENT = PlayExperiment
