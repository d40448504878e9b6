"""A game in progress, as Python sees it."""

import copy
import dataclasses
import functools
import numbers
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from simulator.envs.policy import Policy
from simulator.envs.stepping import DETERMINIZE, step_routine, take_step
from simulator.errors import BadInput, quoted
from simulator.games.game import Game, TableConfig, new_state, steps_of
from simulator.games.listeners import watch
from simulator.games.registry import find_game
from simulator.games.specs import Entrant, file_of, read_spec
from simulator.games.steps import Step
from simulator.games.table_config import read_config, usual_players
from simulator.inputs.files import path_of
from simulator.inputs.options import Whole, read_seed
from simulator.inputs.text import MAX_GAMES, as_list, format_value
from simulator.jit.calls import words_of
from simulator.kernel.bits import each, signed
from simulator.kernel.chance import bits_at, key_of
from simulator.kernel.match import NOBODY, OVER, Event, reseed, start_streams, winners_and_losers
from simulator.kernel.states import clear_memory, copy_seat, snapshot
from simulator.strategies.pickling import pack, unpack
from simulator.strategies.strategy import Strategy

_DEAL = Whole(low=1, high=2 * MAX_GAMES, default=1)

Words = tuple[int, ...]


def new_game(
    game: str,
    strategies: Any = None,
    *,
    players: int | str | None = None,
    decks: int | str | None = None,
    rules: Mapping[str, Any] | Sequence[str] | None = None,
    preset: str | Path | None = None,
    seed: int | str | None = None,
    deal: int | str = 1,
) -> "GameState":
    """A game at its first decision: the one that `replay --deal` shows with this seed.

    `strategies` give the seats their traits, such as `reaction`. The last one takes the seats that are left.
    """
    found = find_game(game)
    steps_of(found)
    entrants = [read_spec(found, spec, Path()) for spec in as_list(strategies)]
    players = usual_players(found, len(entrants)) if players is None else players
    config = read_config(found, players, decks, rules, preset)
    if len(entrants) > config.players:
        raise BadInput(f"{len(entrants)} strategies are given for {config.players} seats.")
    record = new_state(found, config)
    for seat in range(config.players):
        values = entrants[min(seat, len(entrants) - 1)].values if entrants else {}
        for slot, (name, option) in enumerate(found.traits.items()):
            record.match.seats[seat].agent.traits[slot] = option.encode(values.get(name, option.default))
    return _deal(found, config, record, seed, deal)


def _deal(game: Game, config: TableConfig, record: Any, seed: object, deal: object) -> "GameState":
    drawn = read_seed(seed)
    start_streams(record.match, bits_at(key_of(drawn), _DEAL.read("deal", deal)))
    state = GameState(game, config, record, drawn)
    state.events = state._step(()) or []
    return state


class _Objects(dict[Any, Any]):
    """The objects of strategies that are classes. Plain pickle could not find a class from a strategy's file."""

    def __deepcopy__(self, memo: object) -> "_Objects":
        return _Objects(self)  # they are copied before each use

    def __reduce__(self) -> tuple[Any, ...]:
        return (_unpack_objects, (pack(dict(self), __name__),)) if any(self.values()) else (_Objects, (dict(self),))


def _unpack_objects(parcel: bytes) -> _Objects:
    return _Objects(unpack(parcel))


class GameState:
    """A game that waits at a decision, or is over. Seats count from 0.

    `events` are those of the latest move, or of the deal. They are an umpire's, and show hidden cards.
    """

    def __init__(self, game: Game, config: TableConfig, record: Any, seed: int | None = None) -> None:
        self.game, self.config, self.seed = game, config, seed
        self.events: list[dict[str, Any]] = []
        self._record = record
        # A strategy that observes is shown the game when it is asked: from the start, or from where it last was.
        self._start, self._moves = snapshot(record), list[Words]()
        self._observed: dict[tuple[int, str], tuple[Any, int]] = {}
        self._objects = _Objects()
        self._answers: dict[Words, tuple[Any, str, bool]] = {}  # the state after asking, who, and if they observe
        self._new_objects = _Objects()  # by the move that they gave

    @property
    def players(self) -> int:
        return self.config.players

    @property
    def is_over(self) -> bool:
        return self._record.match.decision == OVER

    @property
    def seat(self) -> int | None:
        """Who is to decide."""
        return None if self.is_over else self._record.match.seat

    @property
    def decision(self) -> str | None:
        """What they are to decide."""
        return None if self.is_over else self._pending.name

    @property
    def view(self) -> Any:
        """What that seat knows. Later moves do not change it."""
        return None if self.is_over else self._pending.look(snapshot(self._record))

    def view_of(self, seat: int) -> Any:
        """What any seat knows. Unless it is to decide, it has no legal moves."""
        seat = self._read_seat(seat)
        return self.view if seat == self.seat else steps_of(self.game).onlook(snapshot(self._record), seat)

    @property
    def length(self) -> int | None:
        """None until the game is over, and if it was unfinished."""
        return self._record.match.length or None if self.is_over else None

    @property
    def scores(self) -> list[int] | None:
        """By seat. None unless the game has a length."""
        return [seat.score for seat in self._record.match.seats[: self.players]] if self.length else None

    @property
    def winners(self) -> list[int]:
        return self._outcome(0)

    @property
    def losers(self) -> list[int]:
        return self._outcome(1)

    def legal_moves(self) -> list[Any]:
        """Every answer that a strategy could give."""
        return [] if self.is_over else self._pending.legal_moves(self._pending.look(self._record))

    def apply(self, move: Any) -> list[dict[str, Any]]:
        """Make a move, play on to the next decision, and give the events. An illegal move changes nothing."""
        step, seat = self._pending, self._record.match.seat
        words = _words_for(step, move)
        events = self._step(words) if words else None
        if events is None:
            shown = step.show(type(step.example)(*words)) if words else quoted(move)
            raise BadInput(
                f"Seat {seat} cannot answer {step.name} with {shown}. It takes {step.wanted}, "
                f"and legal now is: {step.legal(step.look(self._record))}."
            )
        if words in self._answers:
            asked, who, observes = self._answers[words]
            copy_seat(self._record, asked, seat)
            if observes:
                self._observed[seat, who] = asked, len(self._moves) - 1
            if objects := self._new_objects[words]:
                self._objects[seat, who] = objects
        self._answers, self._new_objects, self.events = {}, _Objects(), events
        return events

    def ask(self, strategy: Any) -> Any:
        """The move of a SPEC or a strategy object. What it draws or remembers counts once that move is applied."""
        self._pending  # noqa: B018 - raises if there is nothing to ask
        seat, policy = self._record.match.seat, _policy_for(self.game, self.config, strategy)
        self._check_traits(policy.entrant, seat)
        who = f"{policy.entrant.spec} {policy.entrant.source_digest}"
        start, seen = self._observed.get((seat, who), (self._start, 0)) if policy.observes else (self._record, None)
        answer = policy.ask(start, seat, () if seen is None else self._moves[seen:], self._objects.get((seat, who)))
        words = tuple(words_of(answer.move))
        self._answers[words], self._new_objects[words] = (answer.state, who, policy.observes), answer.objects
        return answer.move

    def copy(self) -> Self:
        """An independent state, with the same cards to come."""
        twin = copy.copy(self)
        twin._record, twin._moves, twin.events = snapshot(self._record), self._moves[:], self.events[:]
        twin._observed, twin._answers = dict(self._observed), dict(self._answers)
        twin._objects, twin._new_objects = _Objects(self._objects), _Objects(self._new_objects)
        return twin

    def dealt_again(self, seed: int | None, deal: int = 1) -> "GameState":
        """Another game at this table, as `new_game` gives it."""
        return _deal(self.game, self.config, snapshot(self._record), seed, deal)

    def determinize(self, seat: int, guess: int) -> Self:
        """A copy with all that this seat cannot know drawn afresh, by the whole number `guess`."""
        seat, record = self._read_seat(seat), snapshot(self._record)
        if not isinstance(guess, numbers.Integral):
            raise BadInput(f"guess cannot be {quoted(guess)}: it must be a whole number.")
        reseed(record.match, bits_at(signed(int(guess)), 1))
        for other in set(range(self.players)) - {seat}:
            clear_memory(record, other)
        if not self.is_over:
            step_routine(self.game)(record, DETERMINIZE, seat)
        guessed = type(self)(self.game, self.config, record)
        guessed._objects.update({key: objects for key, objects in self._objects.items() if key[0] == seat})
        return guessed

    def __str__(self) -> str:
        return self.game.describe(self._record)

    def __repr__(self) -> str:
        waiting = "over" if self.is_over else f"seat {self.seat} to {self.decision}"
        return f"<{self.game.name}, {self.players} players, {waiting}>"

    @property
    def _pending(self) -> Step:
        if self.is_over:
            raise BadInput("The game is over, so there is no move to make.")
        return steps_of(self.game).decisions[self._record.match.decision]

    def _outcome(self, side: int) -> list[int]:
        match = self._record.match
        return list(each(winners_and_losers(match, match.length)[side])) if self.is_over else []

    def _read_seat(self, seat: object) -> int:
        return Whole(low=0, high=self.players - 1, default=None).read("seat", seat)

    def _check_traits(self, entrant: Entrant, seat: int) -> None:
        for slot, (name, option) in enumerate(self.game.traits.items()):
            seated = self._record.match.seats[seat].agent.traits[slot]
            if name in entrant.given and option.encode(entrant.given[name]) != seated:
                raise BadInput(
                    f"{name}={format_value(entrant.given[name])} belongs to the player, and seat {seat} has another. "
                    "Give it to new_game, in strategies=[...]."
                )

    def _step(self, words: Words) -> list[dict[str, Any]] | None:
        events: list[dict[str, Any]] = []

        def note(record: Any, event: Event) -> None:
            events.append({"seat": None if event.seat == NOBODY else event.seat, **self.game.narrate(record, event)})

        watcher = watch(self._record, self.game.listener_code, note)
        try:
            is_legal = take_step(self.game, self._record, words)
        finally:
            self._record.match.listener = self._record.match.watcher = 0
        if is_legal:
            self._moves.append(words)
        if watcher.error:
            raise watcher.error
        return events if is_legal else None


def _words_for(step: Step, move: Any) -> Words:
    """The numbers of a move, or none if it is not even of the right form."""
    if dataclasses.is_dataclass(move) and not isinstance(move, step.answer):
        return ()
    try:
        words = tuple(words_of(move))
    except TypeError:
        return ()
    return words if len(words) == len(words_of(step.example)) and all(signed(each) == each for each in words) else ()


def _policy_for(game: Game, config: TableConfig, spec: Any) -> Policy:
    """Making one takes milliseconds, so it is kept for as long as the file that it came from stays the same."""
    if not isinstance(spec, str | Path | Strategy):
        raise BadInput(f"{quoted(spec)} is not a strategy. Give a name, a file, or a function under @strategy.")
    file = path_of("" if isinstance(spec, Strategy) else file_of(str(spec).strip()) or "")
    stamp = (file.absolute(), file.stat().st_mtime_ns) if file.is_file() else None
    return _cached_policy(game, config.players, config.decks, tuple(config.rules.items()), spec, stamp)


@functools.lru_cache(maxsize=64)
def _cached_policy(game: Game, players: int, decks: int, rules: tuple[Any, ...], spec: Any, stamp: object) -> Policy:
    return Policy(game, TableConfig(players, decks, dict(rules)), read_spec(game, spec, Path()))
