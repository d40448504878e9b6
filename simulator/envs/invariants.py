"""`check_game`: the invariants of any game that can be stepped, as a test that its author can call."""

import dataclasses
import inspect
import itertools
import numbers
import pickle
import random
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Unpack

import numpy as np

from simulator.envs.spaces import GameOptions, encoding_of, initial_state, space_sizes, upper_bounds_of
from simulator.envs.states import GameState
from simulator.envs.stepping import with_compiled_rules
from simulator.errors import BadInput
from simulator.games.game import steps_of
from simulator.inputs.options import Whole
from simulator.jit.calls import words_of
from simulator.jit.protocols import StructSequence
from simulator.kernel.chance import bits_at, key_of
from simulator.kernel.match import OVER, start_streams
from simulator.kernel.states import snapshot
from simulator.kernel.views import SeatView

_DEALS = Whole(low=1, high=10**6, default=None)
_MOST_MOVES = 10**6  # in one game
_MOVES_AHEAD = 12  # over which two states are compared
_EXTREME_NUMBERS = (-(2**63), -65, -3, 127, 256, 2**32 + 2, 2**63 - 1)


def check_game(
    game: str,
    *,
    deals: int = 3,
    seed: int = 1,
    holds: Callable[[Any], bool] | None = None,
    has_secrets: bool = True,
    **table: Unpack[GameOptions],
) -> int:
    """Play some deals at random, and raise AssertionError at the first invariant that fails.

    docs/reference/plug-in-games.md lists what is checked.

    Args:
        game: The game's name, or its file.
        deals: The number of deals to play.
        seed: Fixes the deals and the moves.
        holds: An invariant of your own, such as that no card is lost. It takes the game's state record.
        has_secrets: Whether some seat knows what another does not, which `determinize` must then change.
        **table: `players`, `decks`, `rules`, `preset` and `strategies`, as `new_game` takes them.

    Returns:
        The number of moves made.
    """
    first = initial_state(game, table)
    if first.config.custom:
        with_compiled_rules(first.game, first.config)  # compares them with their Python, and refuses those that fail
    checker = _Checker(first, random.Random(seed), holds)
    for deal in range(1, int(_DEALS.read("deals", deals)) + 1):
        try:
            checker.play(first.dealt_again(seed, deal), deal)
        except Exception as error:
            error.add_note(f"In {first.game.name}, seed {seed}, deal {deal}, after {checker.moves} moves.")
            raise
    _require(checker.saw_secrets or not has_secrets, "determinize never changed what another seat knows")
    return checker.all_moves


class _Checker:
    """Plays each game twice in step: compiled, and as plain Python, which checks indexes, in one reused record."""

    def __init__(self, first: GameState, generator: random.Random, holds: Callable[[Any], bool] | None) -> None:
        self._steps, self._random, self._holds = steps_of(first.game), generator, holds
        self._plain = snapshot(first.record)
        self._upper_bounds = upper_bounds_of(first) if first.game.encoding else None
        self.moves = self.all_moves = 0
        self.saw_secrets = False

    def play(self, state: GameState, deal: int) -> None:
        """Play the state, which is this deal of its seed, to its end, and check it at every move."""
        steps, plain, match = self._steps, self._plain, self._plain.match
        self.moves = 0
        start_streams(match, bits_at(key_of(state.seed or 0), deal))
        steps.reset(plain)
        met: set[str | None] = set()
        while True:
            match.decision = steps.advance(plain)
            self._require_own_check(state)
            _require(state.is_over == (match.decision == OVER), _GAMES_DIFFER)
            if state.is_over:
                break
            _require(self.moves < _MOST_MOVES, "the game does not end")
            step, moves = steps.decisions[match.decision], state.legal_moves()
            _require(bool(moves), f"seat {state.seat} is asked to {state.decision}, but has no legal move")
            same = (match.seat, step.name, step.legal_moves(step.look(plain))) == (state.seat, state.decision, moves)
            _require(same, _GAMES_DIFFER)
            # The slow checks are made often at first, and then ever more rarely.
            if step.name not in met or self._random.random() < 3 / (self.moves + 3):
                _require(_view_contents(step.look(snapshot(plain))) == _view_contents(state.view), _GAMES_DIFFER)
                self._check_thoroughly(state)
            met.add(step.name)
            move = self._random.choice(moves)
            step.apply(plain, move)
            state.apply(move)
            self.moves += 1
            self.all_moves += 1
        _require(state.scores in (None, [seat.score for seat in match.seats[: state.players]]), _GAMES_DIFFER)
        _check_outcome(state)
        if self._upper_bounds is not None and encoding_of(state.game).upper_bounds:
            _check_observations(state, self._upper_bounds)

    def _require_own_check(self, state: GameState) -> None:
        _require(self._holds is None or self._holds(state.record), "your own check, `holds`, fails")

    def _check_thoroughly(self, state: GameState) -> None:
        _check_illegal_moves(state)
        if self._upper_bounds is not None:
            _check_observations(state, self._upper_bounds)
            _check_actions(state)
        for strategy in state.game.strategies:
            if strategy.name not in state.game.left_out_of_compare:
                _require(state.copy().ask(strategy) in state.legal_moves(), f"{strategy.name} makes an illegal move")
        _require(
            _trajectory(pickle.loads(pickle.dumps(state))) == _trajectory(state), "a pickled copy plays another game"
        )
        for seat in {state.seat or 0, self._random.randrange(state.players)}:
            self._check_determinize(state, seat)

    def _check_determinize(self, state: GameState, seat: int) -> None:
        determinized = state.determinize(seat, self._random.getrandbits(62))
        self._require_own_check(determinized)
        _require(
            (determinized.seat, determinized.decision) == (state.seat, state.decision),
            "determinize changes who decides",
        )
        _require(bool(determinized.legal_moves()), "determinize leaves the seat that is to decide without a move")
        seed = self._random.getrandbits(62)
        determinized_again = determinized.determinize(seat, seed)
        # A game may begin another seat's half-made choice afresh, so an onlooker's view need only hold from then on.
        earlier = state if seat == state.seat else determinized
        before, after = _known_to(seat, earlier), _known_to(seat, determinized_again)
        changed = [name for name in before if before[name] != after[name]]
        _require(not changed, f"seat {seat}'s view shows hidden cards, or determinize changes known ones: {changed}")
        same = _trajectory(determinized_again) == _trajectory(state.determinize(seat, seed))
        _require(same, "the result of determinize depends on the true hidden cards")
        others = (other for other in range(state.players) if other != seat and not self.saw_secrets)
        self.saw_secrets |= any(
            _view_contents(state.view_of(other)) != _view_contents(determinized.view_of(other)) for other in others
        )


_GAMES_DIFFER = (
    "compiled code and plain Python play different games: `reset` leaves something of the last game, "
    "a number overflows, or chance comes from elsewhere than the match's streams"
)


def _require(condition: bool, message: str) -> None:
    if not condition:
        raise AssertionError(message)


def _check_outcome(state: GameState) -> None:
    if state.scores is not None and state.length is not None:
        least, most = state.game.score_range(state.config)
        shortest, longest = state.game.length_range(state.config)
        _require(least <= min(state.scores) <= max(state.scores) <= most, f"{state.scores} is outside score_range")
        _require(shortest <= state.length <= longest, f"the length {state.length} is outside length_range")
    _require(bool(str(state)), "`describe` gives no text")


def _check_illegal_moves(state: GameState) -> None:
    """Check that any answer which `legal_moves` lacks is refused, and leaves the game as it was."""
    step, legal, before = state._pending, state.legal_moves(), _game_bytes(state)
    usual, make = words_of(legal[0]), type(step.example)
    extreme = [make(*usual[:at], number, *usual[at + 1 :]) for at in range(len(usual)) for number in _EXTREME_NUMBERS]
    near = [make(*usual[:at], number, *usual[at + 1 :]) for at in range(len(usual)) for number in range(-2, 66)]
    for move in (move for move in extreme + near if move not in legal):
        _require(not step.is_legal(step.look(state.record), move), f"is_legal allows {move}, which `moves` lacks")
    for move in (move for move in extreme if move not in legal):
        with suppress(BadInput):
            state.apply(move)
            _require(False, f"compiled, is_legal allows {move}")
    _require(_game_bytes(state) == before, "`look` or `is_legal` changes the state")


def _game_bytes(state: GameState) -> bytes:
    """Return the bytes of the cards' random stream, and of the game's own fields."""
    return bytes(state.record.match.cards) + bytes(state.record)[state.game.state.match.size :]


def _check_observations(state: GameState, upper_bounds: np.ndarray) -> None:
    encoding = encoding_of(state.game)
    for seat in range(state.players):
        view = state.view_of(seat)
        _require(tuple(encoding.sizes(view)) == space_sizes(state), "the encoding's sizes differ between seats")
        row = encoding.observation(view)
        for place in np.flatnonzero(~((row >= 0) & (row <= upper_bounds))):
            raise AssertionError(
                f"an observation lies outside its bounds: value {place} is {row[place]:.8g}, "
                f"not from 0 to {upper_bounds[place]:.8g}"
            )


def _check_actions(state: GameState) -> None:
    encoding = encoding_of(state.game)
    move_of, legal = encoding.move_of[str(state.decision)], state.legal_moves()
    moves = [move_of(int(action)) for action in np.flatnonzero(encoding.action_mask(state.view))]
    _require(sorted(map(words_of, moves)) == sorted(map(words_of, legal)), "each legal move needs exactly one action")


def _trajectory(state: GameState) -> list[Any]:
    """Return what happens over the next few moves, if they are chosen by a fixed seed."""
    state, generator = state.copy(), random.Random(0)
    trajectory: list[Any] = [str(state)]
    for _ in range(_MOVES_AHEAD):
        if moves := state.legal_moves():
            trajectory += [state.seat, moves, state.apply(generator.choice(moves))]
    return [*trajectory, state.scores]


def _known_to(seat: int, state: GameState) -> dict[str, Any]:
    view, encoding = state.view_of(seat), state.game.encoding
    return _view_contents(view) | ({"its observation": encoding.observation(view).tolist()} if encoding else {})


def _view_contents(view: Any) -> dict[str, Any]:
    """Return every value that a view gives, by member. A method is tried with each seat, or with 0 to 63."""
    names = {*dir(view), *(field.name for field in dataclasses.fields(view))} - set(dir(SeatView))
    shown = {}
    for name in sorted(name for name in names if not name.startswith("_")):
        member = getattr(view, name)
        if inspect.ismethod(member):
            needed = [key for key, each in inspect.signature(member).parameters.items() if each.default is each.empty]
            domains = [range(view.players if key == "seat" else 64) for key in needed]
            shown[name] = [_answer(member, arguments) for arguments in itertools.product(*domains)]
        else:
            shown[name] = _comparable(member)
    return shown


def _answer(method: Callable[..., Any], arguments: tuple[int, ...]) -> Any:
    try:
        return _comparable(method(*arguments))
    except (LookupError, ValueError):
        return None


def _comparable(value: Any) -> Any:
    """Return a view's value in a form that compiled code and Python agree on.

    A float loses its last digits, which they may round differently. A struct, such as the rules, becomes None,
    unless it is a sequence, such as a zone.
    """
    if isinstance(value, StructSequence):
        return repr(value)
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Real):
        return f"{value:.9g}"
    return None if dataclasses.is_dataclass(value) else np.asarray(value).tolist()
