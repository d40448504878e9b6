"""A game's `deal`, `moves` and `apply` as the hooks of its engine, in plain Python and as machine code."""

import ctypes
import functools
import re
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from numba import types

from simulator.errors import BadInput, quoted
from simulator.games.game import TableConfig, new_state
from simulator.games.hooks.machine_code import compile_hooks
from simulator.games.hooks.user_rules import UserRules
from simulator.games.kit.card_game import RULE_METHODS, Declarations
from simulator.games.kit.engine import APPLY, DEAL, HOOKS, MOVES, engine_for
from simulator.games.kit.layout import NEXT_SEAT
from simulator.games.kit.mistakes import refuse_broken_rules
from simulator.games.kit.moves import Move
from simulator.games.kit.rewriting import Rewriter
from simulator.games.kit.table import Table
from simulator.jit.cache import digest_of
from simulator.jit.compiling import Routine, compiled, record_type
from simulator.jit.records import fixed
from simulator.kernel.bits import index, is_within, rarely
from simulator.kernel.hooks import HookCall, HookFailed
from simulator.strategies.capture import Capture
from simulator.strategies.syntax import source_line
from simulator.strategies.translation.diagnostics import CompileError
from simulator.strategies.translation.driver import compile_routine
from simulator.strategies.translation.front_end import Passes

_ACTIONS = ("move", "move_at", "move_all", "draw", "deal_out", "shuffle", "reveal", "reveal_at", "reveal_all", "finish")
_ARGUMENTS: dict[int, tuple[type, ...]] = {DEAL: (), MOVES: (int,), APPLY: (int, Move)}


@compiled
def _check_next_seat(state: Any) -> None:
    if rarely(not is_within(state.counters[NEXT_SEAT], fixed(state).match.players)):
        raise ValueError("next_seat is no seat: seats run from 0 to self.players - 1")


@compiled
def _offer(state: Any, moves: Any) -> bool:
    """Make these the legal moves, and return whether there are any."""
    words = moves._words
    for word in range(len(words)):
        state.legal[index(word)] = words[index(word)]
    if rarely(words[0] & ~fixed(state).lookups.deck.layers[0]):
        raise ValueError("one of the moves is a card that the deck does not have")
    return bool(moves)


def _adapter(hook: int, table_of: Callable[[Any], Any], method: Callable[..., Any]) -> Callable[..., int]:
    """Return the function that calls a method for the engine, given the fields of a `HookCall`. It compiles."""

    def deal(state: Any, _hook: int, _seat: int, _rank: int, number: int, _usual: int) -> int:
        method(table_of(state))
        _check_next_seat(state)
        return 0

    def moves(state: Any, _hook: int, _seat: int, _rank: int, passes_over: int, _usual: int) -> int:
        table = table_of(state)
        for _ in range(table.players):
            seat = state.match.seat = index(state.counters[NEXT_SEAT])
            if _offer(state, method(table, seat)) or not passes_over:
                return 0
            state.counters[NEXT_SEAT] = table.after(seat)
        raise ValueError("no seat has a move, and yet the game has not been ended by self.finish(scores)")

    def apply(state: Any, _hook: int, _seat: int, _rank: int, code: int, _usual: int) -> int:
        method(table_of(state), index(state.match.seat), Move(code))
        _check_next_seat(state)
        return 0

    return {DEAL: deal, MOVES: moves, APPLY: apply}[hook]


class Methods:
    """The three methods of one game, which lies in the file `name` and in the other files of `texts`."""

    def __init__(self, declared: Declarations, name: str, texts: dict[str, str]) -> None:
        self.declared, self.name, self.texts = declared, name, texts
        self.functions = [declared.members[each] for each in RULE_METHODS]
        self._engine = engine_for(declared.layout)
        self._plain_class = _plain_class(declared, self._engine.table)
        callers = self.functions[DEAL], self.list_moves, self.functions[APPLY]
        self._adapters = [_adapter(hook, self.table_of, callers[hook]) for hook in HOOKS]
        self.rewritten  # noqa: B018 - refuses chance that no seed fixes

    def table_of(self, state: Any) -> Any:
        """Return an instance of the user's class that reads and acts on a state."""
        table = self._plain_class()
        vars(table)["_state"] = state
        return table

    def list_moves(self, table: Any, seat: int) -> Any:
        """Return the set of the moves that the user's method gives a seat, in plain Python."""
        before = _own_bytes(table._state)
        given = table.moves(seat)
        moves = list(given) if isinstance(given, Iterable) else [None]
        if not all(isinstance(move, Move) for move in moves):
            raise TypeError(f"it must return a list of cards or other moves, and returned {quoted(given)}")
        if _own_bytes(table._state) != before:
            raise ValueError("it has changed the game, or drawn by chance. Do that in deal or in apply")
        return self._engine.no_moves._with_all(moves)

    def call(self, call: HookCall) -> int:
        """Make a call in plain Python, or raise HookFailed with the user's line."""
        state = self.declared.layout.state.from_address(ctypes.addressof(call.match))
        try:
            return self._adapters[call.hook](state, call.hook, 0, 0, call.number, 0)
        except (Exception, SystemExit) as error:
            code = getattr(self.functions[call.hook], "__code__", self.call.__code__)
            frames = [each for each in traceback.extract_tb(error.__traceback__) if each.filename in self.texts]
            file, line = (frames[-1].filename, frames[-1].lineno) if frames else (code.co_filename, code.co_firstlineno)
            raise HookFailed(
                f"{self.name} fails in {list(RULE_METHODS)[call.hook]}, with {type(error).__name__}: "
                f"{str(error).rstrip('.')}.\n{source_line(file, line or 0)}"
            ) from error

    @functools.cached_property
    def rewritten(self) -> list[Capture]:
        """The capture of each method, as a function that the front end can translate."""
        rewriter = Rewriter(self.declared, self._engine.no_moves)
        with _in_words_for_games():
            rewriter.function_for(self.functions[MOVES], gives_moves=True)  # first, to learn which methods list moves
            return [Capture(rewriter.function_for(self.functions[hook], hook == MOVES)) for hook in HOOKS]

    @functools.cached_property
    def routines(self) -> dict[int, Routine]:
        """The machine code of each method. Reading it raises CompileError if one has none."""
        table = self._engine.table
        signature = types.int64(record_type(self.declared.layout.state), *[types.int64] * 5)
        with _in_words_for_games():
            return {
                hook: compile_routine(
                    [(self.rewritten[hook], [table, *_ARGUMENTS[hook]])],
                    functools.partial(_adapter, hook, table),
                    signature,
                    [hook, _adapter, table, Move, type(self._engine.no_moves)],
                    Passes(actions=_ACTIONS),
                )
                for hook in HOOKS
            }


def _own_bytes(state: Any) -> bytes:
    match = state.match
    own = ctypes.string_at(ctypes.addressof(state) + ctypes.sizeof(match), ctypes.sizeof(state) - ctypes.sizeof(match))
    return own + bytes(match.cards) + bytes(match.timing)


def _plain_class(declared: Declarations, table: type) -> type:
    """Return the subclass of the user's class whose zones, counters and rules are those of its `_state`."""
    layout = declared.layout

    def assign(self: Any, name: str, value: Any) -> None:
        if name in layout.assignable:
            self._counters[layout.assignable[name]] = value
        elif name in layout.cells:
            raise AttributeError(f"{name} is a row of counters, which are set one by one, as in self.{name}[0] = 1")
        elif name in dict(layout.zones):
            raise AttributeError(f"{name} is a zone, whose cards change only by self.move and the like")
        elif name in declared.rules or name in dir(Table):
            raise AttributeError(f"{name} is fixed for a table. A number that changes is declared as a Counter()")
        else:
            raise AttributeError(f"{name} is no counter. Declare it in the class, as {name} = Counter()")

    names = ["players", "decks", "max_turns", "_counters", *dict(layout.zones), *layout.cells, *dict(layout.rules)]
    members = {name: getattr(table, name) for name in names} | {"__setattr__": assign}
    return type(declared.cls.__name__, (declared.cls,), members)


@contextmanager
def _in_words_for_games() -> Iterator[None]:
    """Let any BadInput speak of `self` and of counters, where it would tell a strategy's author about a view."""
    try:
        yield
    except BadInput as error:
        text = str(error).replace("view.random() or ", "").replace("in view.memory", "in a Counter")
        error.args = (re.sub(r"\bview\.", "self.", text),)
        if isinstance(error, CompileError):  # any real mistake has been found by playing in plain Python
            error.is_wrong = False
        raise


@dataclass(frozen=True)
class GameRules(UserRules):
    """The rules of a game in one file, at any of its tables."""

    game: Any
    slowdown = "thousands of times"

    @property
    def name(self) -> str:
        return self.game.methods.name

    @functools.cached_property
    def digest(self) -> str:
        return digest_of(self.name, self.game.methods.texts)

    def functions_at(self, hook: int | None = None) -> list[Callable[..., Any]]:
        captures = self.game.methods.rewritten
        return [each.functions[0] for each in (captures if hook is None else captures[hook : hook + 1])]

    def call(self, call: HookCall) -> int:
        return self.game.methods.call(call)

    def refuse_if_broken(self, config: TableConfig) -> None:
        refuse_broken_rules(self.game.methods, self.game.steps, new_state(self.game, config))


@compile_hooks.register
def _compile(rules: GameRules) -> dict[int, Routine]:
    return rules.game.methods.routines
