"""A person against strategies, in the terminal."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any, Self

from simulator.commands.advise.document import RankedMove
from simulator.commands.advise.evaluator import DecisionPoint, Evaluator, rank_moves
from simulator.commands.advise.evaluator_setup import announce, evaluator_for, table_coach, threads_of
from simulator.commands.advise.session import Session
from simulator.commands.common.setup import Setup, Sources, default_by, fill_seats, table_fields
from simulator.commands.common.stored import StoredRun
from simulator.commands.play.document import Played
from simulator.commands.play.human import ME, HumanPlayer
from simulator.commands.play.options import PlayOptions
from simulator.commands.review.costs import find_costs, review_fields
from simulator.commands.review.document import YOU
from simulator.commands.review.regret import RecordedChoice, RegretSummary
from simulator.commands.review.reviewer import record_choices
from simulator.commands.review.sources import PlayedByPerson
from simulator.errors import BadInput
from simulator.execution.driver import AS_GIVEN
from simulator.execution.executors import Executor
from simulator.execution.faults import explain_in_place
from simulator.execution.simulation import Fault
from simulator.execution.threads import interruptibly
from simulator.games.coaching import Move
from simulator.games.registry import find_game
from simulator.games.table_config import PLAYERS
from simulator.inputs.text import as_list
from simulator.kernel.bits import each
from simulator.kernel.chance import bits_at, key_of
from simulator.kernel.match import Event, winners_and_losers
from simulator.reporting.documents import Json, SeatFields, Timing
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
        self.moves: list[str] = []

    def resolved_options(self) -> dict[str, Any]:
        return {"by": self.by}

    @classmethod
    def restore(cls, stored: StoredRun) -> Self:
        game = super().restore(stored)
        game.load_progress(stored.folder, stored.fields)
        return game

    def load_progress(self, folder: RunFolder, checkpoint: Json) -> None:
        self.moves = list(checkpoint.get("progress", checkpoint).get("moves", []))
        try:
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
        session, summary = Session(self.coach, self.lineup), RegretSummary()
        names = [YOU.capitalize(), *(seat.strategy for seat in self.seats[1:])]
        human = HumanPlayer(self.coach, session, names, self.by, lambda: self._hint(session, executor))
        table = self._document(session, summary, 0).describe_table()
        config = self.lineup.config
        human.greet(f"{table}, seed {self.setup.seed}", config.custom.in_words(config.rules) if config.custom else [])
        with _explaining_faults(session):
            self._play_interactively(session, human, folder)
        human.screen.say()
        if session.is_over:
            winners, losers = winners_and_losers(session.match, session.match.length)
            human.screen.say(
                "You win!" if ME in each(winners) else "You lose." if ME in each(losers) else "Game over.", "bold"
            )
            human.screen.say("Looking back at your decisions...", "dim")
            human.screen.say()
            summary = find_costs(
                evaluator, lambda _: self.choices(), executor, seed=self.setup.seed, games=1, most=_WORST_SHOWN
            )
        return self._document(session, summary, time.perf_counter() - started)

    def _play_interactively(self, session: Session, human: HumanPlayer, folder: RunFolder | None) -> None:
        interruptibly(lambda: self._replay_moves(session, human.clear_messages))
        while not session.is_over:
            human.show_messages(with_pauses=self.coach.is_in(session.state, ME))
            if session.match.seat != ME:
                interruptibly(session.let_play)
                continue
            if not (move := human.ask()):
                return
            self.moves.append(move.text)
            if folder:
                self.save_progress(folder, {"moves": self.moves})
            session.make(move.answers)
        human.show_messages(with_pauses=self.coach.is_in(session.state, ME))

    def _hint(self, session: Session, executor: Executor) -> list[RankedMove]:
        if not (moves := self.coach.moves(session.state)):
            return []
        point = DecisionPoint(session.state, moves, self.order)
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

    def choices(self) -> Iterator[RecordedChoice]:
        """Yield the person's real choices so far."""
        session, texts = Session(self.coach, self.lineup), iter(self.moves)

        def move() -> Move | None:
            return self._replay_move(session, text) if (text := next(texts, None)) else None

        with _explaining_faults(session):
            session.deal(1, self.order)
            yield from record_choices(session, 1, self.order, move)

    def _document(self, session: Session, summary: RegretSummary, seconds: float) -> Played:
        return Played(
            **self.header(),
            **table_fields(self.setup.game, self.lineup.config),
            games=1,
            seats=self.seats,
            moves=self.moves,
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
