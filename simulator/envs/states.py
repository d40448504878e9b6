"""`new_game` and `GameState`: a game that Python steps one decision at a time."""

import copy
import dataclasses
import functools
import numbers
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from simulator.envs.stepping import DETERMINIZE, INFER, Policy, step_routine, take_step
from simulator.errors import BadInput, quoted
from simulator.games.coaching import Words
from simulator.games.game import Game, TableConfig, new_state, steps_of
from simulator.games.listeners import watch
from simulator.games.registry import find_game
from simulator.games.specs import Entrant, file_of, read_spec
from simulator.games.steps import Step
from simulator.games.table_config import read_config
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

Spec = str | Path | Strategy


def new_game(
    game: str,
    strategies: Spec | Sequence[Spec] | None = None,
    *,
    players: int | str | None = None,
    decks: int | str | None = None,
    rules: Mapping[str, Any] | Sequence[str] | None = None,
    preset: str | Path | None = None,
    seed: int | str | None = None,
    deal: int | str = 1,
) -> "GameState":
    """Deal a game, and play it up to its first decision.

    Args:
        game: The game's name, or its file.
        strategies: SPECs or strategies, which give the seats only their traits, such as `reaction`. The last one
            takes the seats that are left.
        players: The number of seats. Default: the game's usual number.
        decks: The number of decks. Default: the game's own for that many players.
        rules: House rules, as a mapping or as "NAME=VALUE" texts.
        preset: The name of a set of rules, or the path of a preset file.
        seed: Fixes all chance. Default: one is drawn.
        deal: Which of the seed's deals to play, from 1, as `replay --deal` counts them.

    Returns:
        The game's state.
    """
    found = find_game(game)
    steps_of(found)
    entrants = [read_spec(found, spec, Path()) for spec in as_list(strategies)]
    config = read_config(found, players, decks, rules, preset, len(entrants))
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


class _StrategyObjects(dict[Any, Any]):
    """The instances of strategies that are classes. Plain pickle could not find a class from a strategy's file."""

    def __deepcopy__(self, memo: object) -> "_StrategyObjects":
        return _StrategyObjects(self)  # they are copied before each use

    def __reduce__(self) -> tuple[Any, ...]:
        if any(self.values()):
            return _unpack_objects, (pack(dict(self), __name__),)
        return _StrategyObjects, (dict(self),)


def _unpack_objects(payload: bytes) -> _StrategyObjects:
    return _StrategyObjects(unpack(payload))


class GameState:
    """A game that waits at a decision, or is over. `new_game` makes one. Seats count from 0.

    Attributes:
        game: The game that is played.
        config: The table: its players, decks and rules.
        seed: The seed of the deal, or None in a determinization.
        events: The events of the latest move, or of the deal. They show hidden cards.
        record: The game's own state record, with every hidden card. It is for a game's author to read in tests.
    """

    def __init__(self, game: Game, config: TableConfig, record: Any, seed: int | None = None) -> None:
        self.game, self.config, self.seed = game, config, seed
        self.events: list[dict[str, Any]] = []
        self.record = record
        self.conditions = config  # its name in version 1.1
        # An observing strategy is shown the events only when it is asked: from the start, or since its last move.
        self._start, self._moves = snapshot(record), list[Words]()
        self._observed: dict[tuple[int, str], tuple[Any, int]] = {}
        self._objects = _StrategyObjects()
        self._asked: dict[Words, tuple[Any, str, bool]] = {}  # by move: the state after asking, who, if they observe
        self._asked_objects = _StrategyObjects()  # by move

    @property
    def players(self) -> int:
        """The number of seats."""
        return self.config.players

    @property
    def is_over(self) -> bool:
        """Whether the game has ended, finished or not."""
        return self.record.match.decision == OVER

    @property
    def seat(self) -> int | None:
        """The seat that is to decide, or None at the end."""
        return None if self.is_over else self.record.match.seat

    @property
    def decision(self) -> str | None:
        """The name of the pending decision, or None at the end."""
        return None if self.is_over else self._pending.name

    @property
    def view(self) -> Any:
        """What the seat that is to decide knows, or None at the end. Later moves do not change it."""
        return None if self.is_over else self._pending.look(snapshot(self.record))

    def view_of(self, seat: int) -> Any:
        """Return the view of any `seat`. It has no legal moves unless that seat is to decide."""
        seat = self._read_seat(seat)
        return self.view if seat == self.seat else steps_of(self.game).onlook(snapshot(self.record), seat)

    @property
    def length(self) -> int | None:
        """The length of a finished game. It is None until the end, and if the game was unfinished."""
        return self.record.match.length or None if self.is_over else None

    @property
    def scores(self) -> list[int] | None:
        """Each seat's score in a finished game, and otherwise None."""
        return [seat.score for seat in self.record.match.seats[: self.players]] if self.length else None

    @property
    def winners(self) -> list[int]:
        """The seats that share the win. There are none until the end."""
        return self._outcome(0)

    @property
    def losers(self) -> list[int]:
        """The seats that share the loss. There are none until the end."""
        return self._outcome(1)

    def legal_moves(self) -> list[Any]:
        """Return every answer that a strategy could give now."""
        return [] if self.is_over else self._pending.legal_moves(self._pending.look(self.record))

    def apply(self, move: Any) -> list[dict[str, Any]]:
        """Make a `move`, play on to the next decision, and return the events.

        An illegal move raises BadInput, and changes nothing.
        """
        step, seat = self._pending, self.record.match.seat
        words = _words_for(step, move)
        events = self._step(words) if words else None
        if events is None:
            shown = step.show(type(step.example)(*words)) if words else quoted(move)
            raise BadInput(
                f"Seat {seat} cannot answer {step.name} with {shown}. It takes {step.wanted}, "
                f"and legal now is: {step.legal(step.look(self.record))}."
            )
        if words in self._asked:
            asked, who, observes = self._asked[words]
            copy_seat(self.record, asked, seat)
            if observes:
                self._observed[seat, who] = asked, len(self._moves) - 1
            if objects := self._asked_objects[words]:
                self._objects[seat, who] = objects
        self._asked, self._asked_objects, self.events = {}, _StrategyObjects(), events
        return events

    def ask(self, strategy: Spec) -> Any:
        """Return the move that a `strategy`, given as a SPEC or an object, would make now.

        The random numbers that it draws and the changes to its memory count only once that move is applied.
        """
        self._pending  # noqa: B018 - raises if there is nothing to ask
        seat, policy = self.record.match.seat, _policy_for(self.game, self.config, strategy)
        self._check_traits(policy.entrant, seat)
        who = f"{policy.entrant.spec} {policy.entrant.source_digest}"
        start, seen = self._observed.get((seat, who), (self._start, 0)) if policy.observes else (self.record, None)
        answer = policy.ask(start, seat, () if seen is None else self._moves[seen:], self._objects.get((seat, who)))
        words = tuple(words_of(answer.move))
        self._asked[words], self._asked_objects[words] = (answer.state, who, policy.observes), answer.objects
        return answer.move

    def copy(self) -> Self:
        """Return an independent state, with the same cards to come."""
        duplicate = copy.copy(self)
        duplicate.record, duplicate._moves, duplicate.events = snapshot(self.record), self._moves[:], self.events[:]
        duplicate._observed, duplicate._asked = dict(self._observed), dict(self._asked)
        duplicate._objects = _StrategyObjects(self._objects)
        duplicate._asked_objects = _StrategyObjects(self._asked_objects)
        return duplicate

    def dealt_again(self, seed: int | None, deal: int = 1) -> "GameState":
        """Return a new game at this table, for a `seed` and a `deal` as `new_game` takes them."""
        return _deal(self.game, self.config, snapshot(self.record), seed, deal)

    def determinize(self, seat: int, guess: int, infer: bool = False) -> Self:
        """Return a copy in which all that one seat cannot know is drawn afresh.

        Args:
            seat: The seat whose knowledge is kept.
            guess: Any whole number. It is the seed of the determinization.
            infer: Whether to draw only cards that agree with what each seat has shown that it lacks.
        """
        seat, record = self._read_seat(seat), snapshot(self.record)
        if not isinstance(guess, numbers.Integral):
            raise BadInput(f"guess cannot be {quoted(guess)}: it must be a whole number.")
        reseed(record.match, bits_at(signed(int(guess)), 1))
        for other in set(range(self.players)) - {seat}:
            clear_memory(record, other)
        if not self.is_over:
            step_routine(self.game)(record, INFER if infer else DETERMINIZE, seat)
        determinized = type(self)(self.game, self.config, record)
        determinized._objects.update({key: objects for key, objects in self._objects.items() if key[0] == seat})
        return determinized

    def __str__(self) -> str:
        return self.game.describe(self.record)

    def __repr__(self) -> str:
        waiting = "over" if self.is_over else f"seat {self.seat} to {self.decision}"
        return f"<{self.game.name}, {self.players} players, {waiting}>"

    @property
    def _pending(self) -> Step:
        if self.is_over:
            raise BadInput("The game is over, so there is no move to make.")
        return steps_of(self.game).decisions[self.record.match.decision]

    def _outcome(self, side: int) -> list[int]:
        match = self.record.match
        return list(each(winners_and_losers(match, match.length)[side])) if self.is_over else []

    def _read_seat(self, seat: object) -> int:
        return Whole(low=0, high=self.players - 1, default=None).read("seat", seat)

    def _check_traits(self, entrant: Entrant, seat: int) -> None:
        for slot, (name, option) in enumerate(self.game.traits.items()):
            seated = self.record.match.seats[seat].agent.traits[slot]
            if name in entrant.given and option.encode(entrant.given[name]) != seated:
                raise BadInput(
                    f"{name}={format_value(entrant.given[name])} belongs to the player, and seat {seat} has another. "
                    "Give it to new_game, in strategies=[...]."
                )

    def _step(self, words: Words) -> list[dict[str, Any]] | None:
        """Make the move of these words, or deal if there are none. Return the events, or None if it is illegal."""
        events: list[dict[str, Any]] = []

        def note(record: Any, event: Event) -> None:
            events.append({"seat": None if event.seat == NOBODY else event.seat, **self.game.narrate(record, event)})

        watcher = watch(self.record, self.game.listener_code, note)
        try:
            is_legal = take_step(self.game, self.record, words)
        finally:
            self.record.match.listener = self.record.match.watcher = 0
        if is_legal:
            self._moves.append(words)
        if watcher.error:
            raise watcher.error
        return events if is_legal else None


def _words_for(step: Step, move: Any) -> Words:
    """Return the integers that encode a move, or an empty tuple if it has the wrong form."""
    if dataclasses.is_dataclass(move) and not isinstance(move, step.answer):
        return ()
    try:
        words = tuple(words_of(move))
    except TypeError:
        return ()
    return words if len(words) == len(words_of(step.example)) and all(signed(each) == each for each in words) else ()


def _policy_for(game: Game, config: TableConfig, spec: Spec) -> Policy:
    """Return the policy for a SPEC. Making one takes milliseconds, so it is cached until its file changes."""
    if not isinstance(spec, Spec):
        raise BadInput(f"{quoted(spec)} is not a strategy. Give a name, a file, or a function under @strategy.")
    file = path_of("" if isinstance(spec, Strategy) else file_of(str(spec).strip()) or "")
    stamp = (file.absolute(), file.stat().st_mtime_ns) if file.is_file() else None
    return _cached_policy(game, (config.players, config.decks, tuple(config.rules.items()), config.custom), spec, stamp)


@functools.lru_cache(maxsize=64)
def _cached_policy(game: Game, table: tuple[Any, ...], spec: Spec, stamp: object) -> Policy:
    players, decks, rules, custom = table
    return Policy(game, TableConfig(players, decks, dict(rules), custom=custom), read_spec(game, spec, Path()))
