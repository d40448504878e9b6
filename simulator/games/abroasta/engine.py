"""Abroasta: a race, without turns, to build a hand onto shared piles, and then a slap for the smallest pile.

The cards in the pile taken count against you. docs/reference/abroasta.md has the rules in full.
"""

import math

from simulator.games.abroasta.cards import clear_centre, deal, lay, legal_moves
from simulator.games.abroasta.events import EventKind
from simulator.games.abroasta.ranks import KING
from simulator.games.abroasta.state import BETWEEN_ROUNDS, CLUB_FOUR, EYE, REACH, ROUND_SCORE, SLAP, State
from simulator.games.abroasta.timeline import land_next, restart_clock, start_action
from simulator.games.abroasta.view import LARGEST, SMALLEST, WAIT, Reach, SlapView, View
from simulator.jit.compiling import compiled
from simulator.jit.records import fixed
from simulator.kernel.bits import bit, each, first, has_bit, index, lowest, rarely
from simulator.kernel.chance import draw_below, draw_member, draw_normal
from simulator.kernel.hooks import call_hook, has_hook
from simulator.kernel.match import NOBODY, UNFINISHED, decide, finish, tell


@compiled
def reset(state: State) -> None:
    """Reset the state for a new game. `advance` deals each round."""
    state.centre.round = 0
    state.progress.phase = BETWEEN_ROUNDS


@compiled
def advance(state: State) -> int:
    """Play on until a hand is free to reach or to aim. Rounds follow each other until a total reaches the target."""
    match, progress = state.match, state.progress
    while True:
        if not rarely(progress.phase != REACH):
            if progress.to_ask:
                return decide(match, lowest(progress.to_ask), REACH)
            advance_race(state)
        elif progress.phase == SLAP:
            if progress.to_ask:
                perceive_piles(state, lowest(progress.to_ask))
                return decide(match, lowest(progress.to_ask), SLAP)
            advance_slap(state)
        elif highest_total(state) >= fixed(state).rules.target:
            return finish(match, state.centre.round)
        elif has_hook(state, ROUND_SCORE) and state.centre.round >= fixed(state).rules.max_rounds:
            return finish(match, UNFINISHED)
        else:
            begin_round(state)


@compiled
def begin_round(state: State) -> None:
    """Deal the next round, and start its race."""
    progress, players = state.progress, fixed(state).match.players
    state.centre.round += 1
    clear_centre(state.centre, players)
    deal(state)
    restart_clock(state)
    progress.phase, progress.reaching, progress.must_move = REACH, 0, False
    for seat in range(players):
        tell(state.match, EventKind.DEALT, seat, 0, 0)
    progress.to_ask = seats_with_a_move(state)


@compiled
def advance_race(state: State) -> None:
    """Land the earliest reach, once every idle seat has been asked. If nobody is reaching, force a seat to move."""
    match, progress = state.match, state.progress
    if rarely(not progress.reaching):
        waiting = seats_with_a_move(state)
        if not waiting:
            tell(match, EventKind.BLOCKED, NOBODY, 0, 0)
            return begin_slap(state, NOBODY)
        seat = draw_member(match.timing, waiting)
        progress.to_ask, progress.must_move = bit(seat), True
        return tell(match, EventKind.WAS_FORCED, seat, 0, 0)
    seat = land_next(state)
    player = state.players[seat]
    progress.reaching &= ~bit(seat)
    if has_bit(legal_moves(state, seat), player.reach):
        lay(state, seat, player.reach, player.reach_pile)
        if rarely(not player.size):
            tell(match, EventKind.FINISHED, seat, 0, 0)
            return begin_slap(state, seat)
    else:
        tell(match, EventKind.MISSED, seat, player.reach, 0)
    progress.to_ask = seats_with_a_move(state) & ~progress.reaching
    return None


@compiled
def seats_with_a_move(state: State) -> int:
    """Return the set of seats that have a legal move."""
    seats = 0
    for seat in range(fixed(state).match.players):
        seats |= bit(seat) * (legal_moves(state, index(seat)) != 0)
    return seats


@compiled
def look_at_race(state: State) -> View:
    """Return the view of the seat that is asked to reach."""
    seat = index(state.match.seat)
    return View(state, seat, legal_moves(state, seat), state.progress.must_move)


@compiled
def may_reach(view: View, reach: Reach) -> bool:
    """Return whether a reach, which may hold any numbers at all, is legal."""
    if 0 <= reach.move <= KING and has_bit(view.legal, reach.move):
        return SMALLEST <= reach.pile <= LARGEST
    return reach == WAIT and not view.must_move


@compiled
def start_reach(state: State, reach: Reach) -> None:
    """Start the deciding seat's reach, or let it wait."""
    seat, progress = index(state.match.seat), state.progress
    progress.to_ask &= ~bit(seat)
    progress.must_move = False
    if reach == WAIT:
        return tell(state.match, EventKind.WAITED, seat, 0, 0)
    state.players[seat].reach, state.players[seat].reach_pile = reach.move, reach.pile
    progress.reaching |= bit(seat)
    start_action(state, seat)
    return tell(state.match, EventKind.REACHED, seat, reach.move, reach.pile)


@compiled
def begin_slap(state: State, finisher: int) -> None:
    """Start the slap. A starter place still free counts as a pile of one card, and the finisher chooses first."""
    progress, players = state.progress, fixed(state).match.players
    restart_clock(state)
    for place in range(state.centre.piles, players):
        state.centre.pile_size[index(place)] = 1
    progress.phase, progress.finisher, progress.free_piles = SLAP, finisher, first(players)
    progress.to_ask = first(players) if finisher == NOBODY else bit(finisher)


@compiled
def perceive_piles(state: State, seat: int) -> None:
    """Draw the sizes that a seat sees in the free piles, and shuffle those, since older ones are larger."""
    seen, eye, piles = state.perceived, state.match.seats[seat].agent.traits[EYE], 0
    for pile in each(state.progress.free_piles):
        looks = 1.0 * state.centre.pile_size[pile]
        if eye:
            looks *= math.exp(eye * draw_normal(state.match.timing))
        place = draw_below(state.match.timing, piles + 1)
        seen.pile[index(piles)], seen.looks[index(piles)] = seen.pile[place], seen.looks[place]
        seen.pile[place], seen.looks[place] = pile, looks
        piles += 1
    seen.piles = piles


@compiled
def look_at_slap(state: State) -> SlapView:
    """Return the view of the seat that is asked to aim."""
    return SlapView(state, index(state.match.seat), state.perceived.piles)


@compiled
def may_aim(view: SlapView, choice: int) -> bool:
    """Return whether a number names a free pile."""
    return 0 <= choice < view.piles


@compiled
def aim(state: State, choice: int) -> None:
    """Send the deciding seat's hand towards a pile. The finisher takes it at once."""
    seat, progress = index(state.match.seat), state.progress
    state.players[seat].reach_pile = state.perceived.pile[index(choice)]
    tell(state.match, EventKind.AIMED, seat, state.players[seat].reach_pile, 0)
    if seat == progress.finisher:
        take_pile(state, seat)
        progress.to_ask = first(fixed(state).match.players)
    else:
        start_action(state, seat)
    progress.to_ask &= ~bit(seat)


@compiled
def advance_slap(state: State) -> None:
    """Land the earliest hand. If its pile is taken, it aims again."""
    progress, seat = state.progress, land_next(state)
    if not has_bit(progress.free_piles, state.players[seat].reach_pile):
        tell(state.match, EventKind.TOO_LATE, seat, state.players[seat].reach_pile, 0)
        progress.to_ask = bit(seat)
        return
    take_pile(state, seat)
    if not progress.free_piles:
        score(state)
        progress.phase = BETWEEN_ROUNDS


@compiled
def take_pile(state: State, seat: int) -> None:
    """Give a seat the pile that it aimed at."""
    state.progress.free_piles &= ~bit(state.players[seat].reach_pile)
    tell(state.match, EventKind.TOOK, seat, state.players[seat].reach_pile, 0)


@compiled
def score(state: State) -> None:
    """Add each seat's points to its total. The hook round_score is asked about every seat before any total changes."""
    players, by_hook = fixed(state).match.players, state.by_hooks.points
    for seat in range(players if has_hook(state, ROUND_SCORE) else 0):
        cards, penalty = pile_and_penalty(state, seat)
        by_hook[index(seat)] = call_hook(state, ROUND_SCORE, seat, 0, 0, cards + penalty)
    for seat in range(players):
        cards, penalty = pile_and_penalty(state, seat)
        points = by_hook[index(seat)] if has_hook(state, ROUND_SCORE) else cards + penalty
        state.match.seats[index(seat)].score += points
        tell(state.match, EventKind.SCORED, seat, cards, penalty)


@compiled
def pile_and_penalty(state: State, seat: int) -> tuple[int, int]:
    """Return the cards in the pile that a seat has taken, and its penalty."""
    player = state.players[index(seat)]
    return state.centre.pile_size[index(player.reach_pile)], fixed(state).rules.penalty * player.count[CLUB_FOUR]


@compiled
def highest_total(state: State) -> int:
    """Return the highest of the seats' totals."""
    total = 0
    for seat in range(fixed(state).match.players):
        total = max(total, state.match.seats[index(seat)].score)
    return total


@compiled
def onlook(state: State, seat: int) -> View:
    """Return the view of a seat that is not deciding."""
    return View(state, seat, 0, False)
