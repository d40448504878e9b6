"""A third game, in one file. Each round all get a card, keep it or draw another, and the lowest card takes a point."""

from ctypes import Structure, c_int64

from simulator.games import (
    Decision,
    Game,
    Match,
    SeatView,
    Strategy,
    Whole,
    between,
    call,
    compiled,
    draw_below,
    fault,
    register_game,
    struct,
)


class State(Structure):
    _fields_ = [("match", Match), ("rounds", c_int64)]


@struct
class View(SeatView):
    _state: State
    seat: int
    card: int


@compiled
def play(state):
    match = state.match
    for _ in range(state.rounds):
        loser, least = 0, 99.0
        for seat in range(match.players):
            card, spare = draw_below(match.cards, 13), draw_below(match.cards, 13)
            redraws = call(match.seats[seat].agent.code[0], View(state, seat, card), -1)
            if redraws not in (0, 1):
                return fault(match, seat)
            height = (spare if redraws else card) + draw_below(match.cards, 10**6) / 10**6  # a fair tie-break
            if height < least:
                loser, least = seat, height
        match.seats[loser].score += 1
    return state.rounds


def picky(view, limit=between(0, 13, default=6)):
    """Draw again below the limit."""
    return view.card < limit


def content(view):
    """Keep any card."""
    return False


class HighCard(Game):
    name = "highcard"
    engine = 1
    state = State
    play = staticmethod(play)
    decisions = (Decision("redraw", View, int, "True or False", legal=lambda view: "True, False"),)
    strategies = (Strategy(name, {"redraw": picky}), Strategy(name, {"redraw": content}))
    rules = {"rounds": Whole(low=1, high=100, default=5, meaning="Rounds in a game.")}
    length_unit = "rounds"

    def lay_out(self, state, conditions):
        state.rounds = conditions.rules["rounds"]

    def score_range(self, conditions):
        return 0, conditions.rules["rounds"]

    def length_range(self, conditions):
        return conditions.rules["rounds"], conditions.rules["rounds"]


register_game(HighCard())
