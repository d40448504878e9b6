"""Two small games in one, whose best moves are known. It lists no moves in compiled code, as a plug-in need not.

With `stones`, it is Nim: take one to three, and whoever takes the last wins. Without, seat 0 makes one bet.
"""

from ctypes import Structure, c_int64

from simulator.games import (
    Game,
    Match,
    SeatView,
    Step,
    Steps,
    Whole,
    compiled,
    decide,
    draw_below,
    finish,
    strategy_for,
    struct,
)

TAKE, BET = range(2)
SAFE, LIKELY_WIN, HIGH_SCORE, STALL = range(4)


class State(Structure):
    _fields_ = [(name, Match if name == "match" else c_int64) for name in ("match", "start", "unit", "left", "is_over")]


@struct
class View(SeatView):
    _state: State
    seat: int


@compiled
def reset(state):
    state.left, state.is_over, state.match.seat = state.start, False, 0


@compiled
def advance(state):
    if state.is_over:
        return finish(state.match, 1)
    return decide(state.match, state.match.seat, TAKE if state.start else BET)


@compiled
def look(state):
    return View(state, state.match.seat)


@compiled
def may_take(view, stones):
    return 1 <= stones <= min(3, view._state.left)


@compiled
def take(state, stones):
    match = state.match
    state.left -= stones
    state.is_over = state.left == 0
    match.seat = (match.seat + 1) % match.players
    match.seats[match.seat].score = state.is_over


@compiled
def may_bet(view, bet):
    return SAFE <= bet <= STALL if view._state.left == 0 else bet == STALL


@compiled
def make_bet(state, bet):
    """SAFE neither wins nor loses, LIKELY_WIN wins most often, and HIGH_SCORE gains most. STALL never ends."""
    luck, mine, others = draw_below(state.match.cards, 10), 1, 1
    if bet == LIKELY_WIN:
        mine = 0 if luck < 7 else 4
    elif bet == HIGH_SCORE:
        mine, others = (0, 20) if luck < 3 else (2, 1)
    seats = state.match.seats
    if bet == STALL:
        state.left = 1
    else:
        state.is_over = True
        seats[0].score, seats[1].score, seats[2].score = mine, others - (bet == SAFE), others + (bet == SAFE)
        for seat in range(3):
            seats[seat].score *= state.unit


@compiled
def determinize(state, seat):
    pass


@compiled
def onlook(state, seat):
    return View(state, seat)


def takes(view):
    return range(1, 1 + min(3, view._state.left))  # it goes by the view


STEPS = Steps(
    State,
    [
        Step("take", View, int, "1 to 3", look=look, is_legal=may_take, apply=take, moves=takes),
        Step("bet", View, int, "a bet", look=look, is_legal=may_bet, apply=make_bet, moves=lambda view: range(4)),
    ],
    reset=reset,
    advance=advance,
    determinize=determinize,
    onlook=onlook,
)
strategy = strategy_for("puzzles", ["take", "bet"])


@strategy(bet=lambda view: SAFE)
def perfect(view):
    return view._state.left % 4 or 1


@strategy(bet=lambda view: HIGH_SCORE)
def timid(view):
    return 1


class Puzzles(Game):
    name = "puzzles"
    engine = 1
    steps = STEPS
    strategies = (perfect, timid)
    rules = {
        "stones": Whole(low=0, high=99, default=10),
        "unit": Whole(low=1, high=10**6, default=1),
        "fears_loss": Whole(low=0, high=1, default=0),
    }

    def lay_out(self, state, conditions):
        state.start, state.unit = conditions.rules["stones"], conditions.rules["unit"]

    def score_range(self, conditions):
        return 0, 20 * conditions.rules["unit"]

    def length_range(self, conditions):
        return 1, 1

    def losses_matter(self, conditions):
        return bool(conditions.rules["fears_loss"])
