"""A person against strategies, in the terminal."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, Self, Unpack

from simulator.advice.advising import weigh
from simulator.advice.judge import Judge, Question
from simulator.advice.reviewing import Choice, Findings, choices_in
from simulator.advice.sitting import Sitting
from simulator.errors import BadInput
from simulator.execution.driver import AS_GIVEN
from simulator.execution.executor import Executor
from simulator.execution.faults import explain_in_place
from simulator.execution.pools import interruptibly
from simulator.execution.worker import Fault
from simulator.experiments.conversation import ME, Conversation
from simulator.experiments.experiment import GameExperiment, perform
from simulator.experiments.judging import JudgingOptions, announce, judge_for, ranked, read_by, table_coach, threads_of
from simulator.experiments.options import Options, Spec
from simulator.experiments.replays import narrated, read_number
from simulator.experiments.reviews import find_costs, review_fields
from simulator.experiments.setup import Setup, Sources, fill_seats
from simulator.experiments.trial import table_of
from simulator.games.coaching import Move
from simulator.games.conditions import PLAYERS
from simulator.games.registry import find_game
from simulator.inputs.text import listed
from simulator.kernel.bits import each
from simulator.kernel.chance import bits_at, key_of
from simulator.kernel.match import winners_and_losers
from simulator.reporting.documents import Json, Timing, Units, opening
from simulator.reporting.kinds.advise import Judged
from simulator.reporting.kinds.play import Played
from simulator.reporting.kinds.replay import Replay, Seated
from simulator.reporting.kinds.review import YOU
from simulator.reporting.result import Result
from simulator.storage.disk import damaged
from simulator.storage.folder import RunFolder
from simulator.usercode.strategy import Strategy

_WORST_SHOWN = 3


class PlayOptions(JudgingOptions, total=False):
    no_jit: bool
    out: str | Path | None
    no_save: bool


def play(game: str, strategies: Spec | Iterable[Spec] | None = None, **options: Unpack[PlayOptions]) -> Result:
    """Play one game against these strategies, reading a line from standard input for each of your moves."""
    return perform(HumanGame, options, game=game, strategies=strategies)


class HumanGame(GameExperiment):
    """The seed and my moves give all the rest, so only they are stored."""

    command = "play"
    keywords = PlayOptions

    def __init__(self, options: Options, sources: Sources) -> None:
        self.coach = coach = table_coach(find_game(options.get("game")), self.command)
        named = len(listed(options.get("strategies")))
        players = named + 1 if named > 1 else PLAYERS.default
        self.setup = setup = Setup.read(options, sources, lambda _: [coach.expert], players)
        conditions = setup.conditions()
        if named >= conditions.players:
            raise BadInput(
                f"You and {named} strategies need {named + 1} seats. Use --players {named + 1}, or fewer -s."
            )
        (self.expert,) = sources.entrants(setup.game, coach.expert)
        opponents = fill_seats(setup.entrants, conditions.players - 1)
        # My seat's strategy is never asked. One game needs no speed, so users' strategies play it as Python.
        self.lineup = setup.lineup(conditions, [self.expert, *opponents], AS_GIVEN).with_users_in_python
        self.by, self.order = read_by(options, setup.game, conditions), range(conditions.players)
        self.seats = [Seated(seat=1, strategy=YOU, spec=YOU)]
        self.seats += [Seated(seat=seat, strategy=who.label, spec=who.spec) for seat, who in enumerate(opponents, 2)]
        self.moves: list[str] = []

    def stored_options(self) -> dict[str, Any]:
        return super().stored_options() | {"by": self.by}

    @classmethod
    def restore(
        cls, stored: Json, folder: RunFolder, objects: Sequence[Strategy], no_jit: bool = False, strict: bool = False
    ) -> Self:
        game = super().restore(stored, folder, objects, no_jit, strict)
        game.take_up(folder, stored)
        return game

    def take_up(self, folder: RunFolder, checkpoint: Json) -> None:
        self.moves = list(checkpoint.get("progress", checkpoint).get("moves", []))
        try:
            interruptibly(lambda: self._catch_up(Sitting(self.coach, self.lineup)))
        except _Misfit as error:
            raise damaged(folder.path, error) from None

    def prepare(self, executor: Executor) -> None:
        interruptibly(lambda: Sitting(self.coach, self.lineup))

    @cached_property
    def judge(self) -> Judge:
        return judge_for(self.coach, self.setup, self.lineup, self.expert, self.by)

    def play(self, executor: Executor, folder: RunFolder | None) -> Played:
        judge, started = self.judge, time.perf_counter()
        announce(executor, self.setup, judge, self.lineup)
        sitting, findings = Sitting(self.coach, self.lineup), Findings()
        names = [YOU.capitalize(), *(seat.strategy for seat in self.seats[1:])]
        talk = Conversation(self.coach, sitting, names, self.by, lambda: self._hint(sitting, executor))
        table = self._document(sitting, findings, 0).table_words()
        talk.greet(f"{table}, seed {self.setup.seed}")
        with _explaining_faults(sitting):
            self._converse(sitting, talk, folder)
        talk.screen.say()
        if sitting.is_over:
            winners, losers = winners_and_losers(sitting.match, sitting.match.length)
            talk.screen.say(
                "You win!" if ME in each(winners) else "You lose." if ME in each(losers) else "Game over.", "bold"
            )
            talk.screen.say("Looking back at your decisions...", "dim")
            talk.screen.say()
            findings = find_costs(
                judge, lambda _: self.choices(), executor, seed=self.setup.seed, games=1, most=_WORST_SHOWN
            )
        return self._document(sitting, findings, time.perf_counter() - started)

    def _converse(self, sitting: Sitting, talk: Conversation, folder: RunFolder | None) -> None:
        interruptibly(lambda: self._catch_up(sitting, talk.forget_news))
        while not sitting.is_over:
            talk.tell_news(at_leisure=self.coach.is_in(sitting.state, ME))
            if sitting.match.seat != ME:
                interruptibly(sitting.let_play)
                continue
            if not (move := talk.ask()):
                return
            self.moves.append(move.text)
            if folder:
                self.save_progress(folder, {"moves": self.moves})
            sitting.make(move.answers)
        talk.tell_news(at_leisure=self.coach.is_in(sitting.state, ME))

    def _hint(self, sitting: Sitting, executor: Executor) -> list[Judged]:
        if not (moves := self.coach.moves(sitting.state)):
            return []
        question, key = (
            Question(sitting.state, moves, self.order),
            bits_at(key_of(self.setup.seed), -2 - len(self.moves)),
        )
        outcomes = weigh(self.judge, question, key, None if moves[1:] else 1, threads_of(executor), lambda *_: None)
        return ranked(self.judge, question, outcomes)

    def _catch_up(self, sitting: Sitting, before_each: Callable[[], None] = lambda: None) -> None:
        """Deal, and play as far as my last move."""
        with _explaining_faults(sitting):
            sitting.deal(1, self.order)
            for text in self.moves:
                _let_others_play(sitting)
                before_each()
                self._repeat(sitting, text)

    def _repeat(self, sitting: Sitting, text: str) -> Move:
        try:
            if sitting.is_over:
                raise BadInput("The game is over.")
            move = self.coach.read_move(sitting.state, text)
        except BadInput as error:
            raise _Misfit(f"the move {text} does not fit the game. {error}") from None
        sitting.make(move.answers)
        return move

    def choices(self) -> Iterator[Choice]:
        """My real choices so far."""
        sitting, texts = Sitting(self.coach, self.lineup), iter(self.moves)
        with _explaining_faults(sitting):
            sitting.deal(1, self.order)
            yield from choices_in(
                sitting, 1, self.order, lambda: self._repeat(sitting, text) if (text := next(texts, None)) else None
            )

    def _document(self, sitting: Sitting, findings: Findings, seconds: float) -> Played:
        return Played(
            **self.header(),
            **table_of(self.setup.game, self.lineup.conditions),
            games=1,
            seats=self.seats,
            moves=self.moves,
            is_over=sitting.is_over,
            **_outcome(sitting),
            **review_fields(findings, self.judge, self.setup, YOU),
            timing=Timing.of(1, seconds),
        )

    @classmethod
    def replay(
        cls, stored: Json, folder: RunFolder, objects: Sequence[Strategy], number: object, cell: object, no_jit: bool
    ) -> Replay:
        """A game that was left is shown as far as it came."""
        if cell is not None:
            raise BadInput("--cell has no effect here: this is one game, not a sweep.")
        read_number("game", number, 1)
        played = cls.restore(stored, folder, objects, no_jit)
        game, sitting, events = played.setup.game, Sitting(played.coach, played.lineup), list[dict[str, Any]]()
        sitting.worker.watch(lambda state, event: events.append(narrated(game, state, event)))
        played._catch_up(sitting)
        with _explaining_faults(sitting):
            _let_others_play(sitting)
        return Replay(
            **opening("replay", game.name, game.engine, played.setup.seed),
            **table_of(game, played.lineup.conditions),
            units=Units(length=game.length_unit, score=game.score_unit),
            number=1,
            deal=1,
            seats=played.seats,
            moves=events,
            moves_complete=True,
            highlights=list(game.highlights),
            **_outcome(sitting) if sitting.is_over else {},
        )


class _Misfit(Exception):
    """A stored move is not legal where it stands."""


@contextmanager
def _explaining_faults(sitting: Sitting) -> Iterator[None]:
    try:
        yield
    except Fault as fault:
        raise explain_in_place(sitting.worker, fault) from None


def _let_others_play(sitting: Sitting) -> None:
    while not sitting.is_over and sitting.match.seat != ME:
        sitting.let_play()


def _outcome(sitting: Sitting) -> dict[str, Any]:
    match = sitting.match
    length = match.length if sitting.is_over else 0
    winners, losers = winners_and_losers(match, length) if sitting.is_over else (0, 0)
    return {
        "scores": [seat.score for seat in match.seats[: match.players]] if length else None,
        "winners": [seat + 1 for seat in each(winners)],
        "losers": [seat + 1 for seat in each(losers)],
        "length": length or None,
    }


EXPERIMENT = HumanGame
