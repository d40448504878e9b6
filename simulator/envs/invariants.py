"""What must hold in any game that can be stepped, as a test that its author can call."""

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

from simulator.envs.spaces import GameOptions, encoding_of, first_state, sizes_of, upper_bounds_of
from simulator.envs.states import GameState
from simulator.errors import BadInput
from simulator.games.game import steps_of
from simulator.inputs.options import Whole
from simulator.jit.calls import words_of
from simulator.kernel.chance import bits_at, key_of
from simulator.kernel.match import OVER, start_streams
from simulator.kernel.states import snapshot
from simulator.kernel.views import SeatView

_DEALS = Whole(low=1, high=10**6, default=None)
_MOST_MOVES = 10**6  # in one game
_MOVES_AHEAD = 12  # over which two states are compared
_WILD_NUMBERS = (-(2**63), -65, -3, 127, 256, 2**32 + 2, 2**63 - 1)


def check_game(
    game: str,
    *,
    deals: int = 3,
    seed: int = 1,
    holds: Callable[[Any], bool] | None = None,
    has_secrets: bool = True,
    **table: Unpack[GameOptions],
) -> int:
    """Play some deals, and raise AssertionError at the first thing that is wrong. Gives the number of moves made.

    `holds(state)` is a check of your own on the game's record, such as that no card is lost. `has_secrets` says that
    some seat knows what another does not. docs/how-to/add-a-game.md lists what is checked.
    """
    first = first_state(game, table)
    inspection = _Inspection(first, random.Random(seed), holds)
    for deal in range(1, int(_DEALS.read("deals", deals)) + 1):
        try:
            inspection.play(first.dealt_again(seed, deal), deal)
        except Exception as error:
            error.add_note(f"In {first.game.name}, seed {seed}, deal {deal}, after {inspection.moves} moves.")
            raise
    _require(inspection.saw_secrets or not has_secrets, "determinize never changed what another seat knows")
    return inspection.all_moves


class _Inspection:
    """Each game is played twice over: compiled, and as plain Python, which checks indexes, in one reused record."""

    def __init__(self, first: GameState, chance: random.Random, holds: Callable[[Any], bool] | None) -> None:
        self._steps, self._chance, self._holds = steps_of(first.game), chance, holds
        self._plain = snapshot(first._record)
        self._upper_bounds = upper_bounds_of(first) if first.game.encoding else None
        self.moves = self.all_moves = 0
        self.saw_secrets = False

    def play(self, state: GameState, deal: int) -> None:
        steps, plain, match = self._steps, self._plain, self._plain.match
        self.moves = 0
        start_streams(match, bits_at(key_of(state.seed or 0), deal))
        steps.reset(plain)
        met: set[str | None] = set()
        while True:
            match.decision = steps.advance(plain)
            self._require_own_check(state)
            _require(state.is_over == (match.decision == OVER), _NOT_REPEATED)
            if state.is_over:
                break
            _require(self.moves < _MOST_MOVES, "the game does not end")
            step, moves = steps.decisions[match.decision], state.legal_moves()
            _require(bool(moves), f"seat {state.seat} is asked to {state.decision}, but has no legal move")
            same = (match.seat, step.name, step.legal_moves(step.look(plain))) == (state.seat, state.decision, moves)
            _require(same, _NOT_REPEATED)
            # The slow checks are made often at first, and then ever more rarely.
            if step.name not in met or self._chance.random() < 3 / (self.moves + 3):
                _require(_shown(step.look(snapshot(plain))) == _shown(state.view), _NOT_REPEATED)
                self._look_closely(state)
            met.add(step.name)
            move = self._chance.choice(moves)
            step.apply(plain, move)
            state.apply(move)
            self.moves += 1
            self.all_moves += 1
        _require(state.scores in (None, [seat.score for seat in match.seats[: state.players]]), _NOT_REPEATED)
        _check_outcome(state)
        if self._upper_bounds is not None and encoding_of(state.game).upper_bounds:
            _check_observations(state, self._upper_bounds)

    def _require_own_check(self, state: GameState) -> None:
        _require(self._holds is None or self._holds(state._record), "your own check, `holds`, fails")

    def _look_closely(self, state: GameState) -> None:
        _check_refusals(state)
        if self._upper_bounds is not None:
            _check_observations(state, self._upper_bounds)
            _check_actions(state)
        for strategy in state.game.strategies:
            if strategy.name not in state.game.left_out_of_compare:
                _require(state.copy().ask(strategy) in state.legal_moves(), f"{strategy.name} makes an illegal move")
        _require(_future(pickle.loads(pickle.dumps(state))) == _future(state), "a pickled copy plays another game")
        for seat in {state.seat or 0, self._chance.randrange(state.players)}:
            self._check_determinize(state, seat)

    def _check_determinize(self, state: GameState, seat: int) -> None:
        guessed = state.determinize(seat, self._chance.getrandbits(62))
        self._require_own_check(guessed)
        _require((guessed.seat, guessed.decision) == (state.seat, state.decision), "determinize changes who decides")
        _require(bool(guessed.legal_moves()), "determinize leaves the seat that is to decide without a move")
        guess = self._chance.getrandbits(62)
        guessed_again = guessed.determinize(seat, guess)
        # A game may begin another seat's half-made choice afresh, so an onlooker's view need only hold from then on.
        earlier = state if seat == state.seat else guessed
        before, after = _known_to(seat, earlier), _known_to(seat, guessed_again)
        changed = [name for name in before if before[name] != after[name]]
        _require(not changed, f"seat {seat}'s view shows hidden cards, or determinize changes known ones: {changed}")
        same = _future(guessed_again) == _future(state.determinize(seat, guess))
        _require(same, "the result of determinize depends on the true hidden cards")
        others = (other for other in range(state.players) if other != seat and not self.saw_secrets)
        self.saw_secrets |= any(_shown(state.view_of(other)) != _shown(guessed.view_of(other)) for other in others)


_NOT_REPEATED = (
    "compiled code and plain Python play different games: `reset` leaves something of the last game, "
    "a number overflows, or chance comes from elsewhere than the match's streams"
)


def _require(condition: bool, complaint: str) -> None:
    if not condition:
        raise AssertionError(complaint)


def _check_outcome(state: GameState) -> None:
    if state.scores is not None and state.length is not None:
        (least, most), (shortest, longest) = (
            state.game.score_range(state.config),
            state.game.length_range(state.config),
        )
        _require(least <= min(state.scores) <= max(state.scores) <= most, f"{state.scores} is outside score_range")
        _require(shortest <= state.length <= longest, f"the length {state.length} is outside length_range")
    _require(bool(str(state)), "`describe` gives no text")


def _check_refusals(state: GameState) -> None:
    """Any answer that `legal_moves` lacks is refused, and leaves the game as it was."""
    step, legal, before = state._pending, state.legal_moves(), bytes(state._record.match.cards) + _own_part(state)
    usual, make = words_of(legal[0]), type(step.example)
    wild = [make(*usual[:at], number, *usual[at + 1 :]) for at in range(len(usual)) for number in _WILD_NUMBERS]
    near = [make(*usual[:at], number, *usual[at + 1 :]) for at in range(len(usual)) for number in range(-2, 66)]
    for move in (move for move in wild + near if move not in legal):
        _require(not step.is_legal(step.look(state._record), move), f"is_legal allows {move}, which `moves` lacks")
    for move in (move for move in wild if move not in legal):
        with suppress(BadInput):
            state.apply(move)
            _require(False, f"compiled, is_legal allows {move}")
    _require(bytes(state._record.match.cards) + _own_part(state) == before, "`look` or `is_legal` changes the state")


def _own_part(state: GameState) -> bytes:
    return bytes(state._record)[state.game.state.match.size :]


def _check_observations(state: GameState, upper_bounds: np.ndarray) -> None:
    encoding = encoding_of(state.game)
    for seat in range(state.players):
        view = state.view_of(seat)
        _require(tuple(encoding.sizes(view)) == sizes_of(state), "the encoding's sizes differ between seats")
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


def _future(state: GameState) -> list[Any]:
    """What happens over the next few moves, if they are chosen in a fixed way."""
    state, chance = state.copy(), random.Random(0)
    story: list[Any] = [str(state)]
    for _ in range(_MOVES_AHEAD):
        if moves := state.legal_moves():
            story += [state.seat, moves, state.apply(chance.choice(moves))]
    return [*story, state.scores]


def _known_to(seat: int, state: GameState) -> dict[str, Any]:
    view, encoding = state.view_of(seat), state.game.encoding
    return _shown(view) | ({"its observation": encoding.observation(view).tolist()} if encoding else {})


def _shown(view: Any) -> dict[str, Any]:
    """Every value that a view gives, by member. A method is tried with each seat, or with the numbers 0 to 63."""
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
    """Compiled code may round a float's last digits otherwise. A struct, such as the rules, is passed over."""
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Real):
        return f"{value:.9g}"
    return None if dataclasses.is_dataclass(value) else np.asarray(value).tolist()
