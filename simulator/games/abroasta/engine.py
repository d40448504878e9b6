"""Abroasta: a race, without turns, to build a hand onto shared piles, and then a slap for the smallest pile.

The cards in the pile taken count against you. docs/reference/abroasta.md has the rules in full.
"""

import math

from simulator.compiler.calls import call
from simulator.compiler.compiling import compiled
from simulator.games.abroasta.cards import clear_centre, deal, lay, legal_moves
from simulator.games.abroasta.events import EventKind
from simulator.games.abroasta.ranks import KING
from simulator.games.abroasta.state import CLUB_FOUR, EYE, State
from simulator.games.abroasta.timeline import land_next, restart_clock, start_action
from simulator.games.abroasta.view import LARGEST, SMALLEST, WAIT, Reach, SlapView, View, smallest_looking
from simulator.kernel.bits import each, first, has, index, only, without
from simulator.kernel.chance import draw_below, draw_member, draw_normal
from simulator.kernel.match import FAULT, NOBODY, fault, tell

REACH, SLAP = 0, 1  # the decisions' places in an agent's code
_NO_REACH = Reach(-2, SMALLEST)
_NO_PILE = -1

# What comes of asking a player, and what a race gives in place of a finisher.
REACHES, WAITS, ILLEGAL = 0, 1, -2


@compiled
def play(table: State) -> int:
    """Play rounds until a total reaches the target. Gives their number, or a fault."""
    table.centre.round = highest_total = 0
    while highest_total < table.rules.target:
        table.centre.round += 1
        clear_centre(table.centre, table.match.players)
        deal(table)
        restart_clock(table)
        for seat in range(table.match.players):
            tell(table.match, EventKind.DEALT, seat, 0, 0)
        finisher = race(table)
        if finisher == ILLEGAL or not slap(table, finisher):
            return FAULT
        highest_total = score(table)
    return table.centre.round


@compiled
def race(table: State) -> int:
    """Gives the finisher, NOBODY if the race is blocked, or ILLEGAL."""
    reaching = 0
    while True:
        able = seats_with_a_move(table) & ~reaching
        for seat in each(able):
            answer = ask_for_reach(table, seat, False)
            if answer == ILLEGAL:
                return ILLEGAL
            reaching |= only(seat) * (answer == REACHES)
        if not reaching:
            if not able:
                tell(table.match, EventKind.BLOCKED, NOBODY, 0, 0)
                return NOBODY
            seat = draw_member(table.match.timing, able)
            tell(table.match, EventKind.WAS_FORCED, seat, 0, 0)
            if ask_for_reach(table, seat, True) == ILLEGAL:
                return ILLEGAL
        seat = land_next(table)
        reaching = without(reaching, seat)
        player = table.players[seat]
        if not has(legal_moves(table, seat), player.reach):
            tell(table.match, EventKind.MISSED, seat, player.reach, 0)
            continue
        lay(table, seat, player.reach, player.reach_pile)
        if not player.size:
            tell(table.match, EventKind.FINISHED, seat, 0, 0)
            return seat


@compiled
def seats_with_a_move(table: State) -> int:
    seats = 0
    for seat in range(table.match.players):
        seats |= only(seat) * (legal_moves(table, index(seat)) != 0)
    return seats


@compiled
def ask_for_reach(table: State, seat: int, must_move: bool) -> int:
    legal = legal_moves(table, seat)
    reach = call(table.match.seats[seat].agent.code[REACH], View(table, seat, legal, must_move), _NO_REACH)
    if not (0 <= reach.move <= KING and has(legal, reach.move) and SMALLEST <= reach.pile <= LARGEST):
        if reach == WAIT and not must_move:
            tell(table.match, EventKind.WAITED, seat, 0, 0)
            return WAITS
        fault(table.match, seat)
        return ILLEGAL
    table.players[seat].reach, table.players[seat].reach_pile = reach.move, reach.pile
    start_action(table, seat)
    tell(table.match, EventKind.REACHED, seat, reach.move, reach.pile)
    return REACHES


@compiled
def slap(table: State, finisher: int) -> bool:
    """Everyone takes a pile: the finisher first, then the others as their hands land. False after a fault."""
    restart_clock(table)
    for place in range(table.centre.piles, table.match.players):
        table.centre.pile_size[index(place)] = 1
    free = aiming = first(table.match.players)
    if finisher != NOBODY:
        if not aim(table, index(finisher), free):
            return False
        free, aiming = take_pile(table, index(finisher), free), without(aiming, finisher)
    while free:
        for seat in each(aiming):
            if not aim(table, seat, free):
                return False
            start_action(table, seat)
        seat = land_next(table)
        if has(free, table.players[seat].reach_pile):
            free, aiming = take_pile(table, seat, free), 0
        else:
            tell(table.match, EventKind.TOO_LATE, seat, table.players[seat].reach_pile, 0)
            aiming = only(seat)
    return True


@compiled
def aim(table: State, seat: int, free: int) -> bool:
    """Let a seat choose among the free piles. False after a fault."""
    view = SlapView(table, seat, glance_at(table, seat, free))
    code = table.match.seats[seat].agent.code[SLAP]
    choice = call(code, view, _NO_PILE) if code else smallest_looking(view)
    if not 0 <= choice < view.piles:
        fault(table.match, seat)
        return False
    table.players[seat].reach_pile = table.glance.pile[index(choice)]
    tell(table.match, EventKind.AIMED, seat, table.players[seat].reach_pile, 0)
    return True


@compiled
def glance_at(table: State, seat: int, free: int) -> int:
    """Shuffle the free piles, since older ones are larger, and judge their sizes. Gives their number."""
    glance, eye, piles = table.glance, table.match.seats[seat].agent.traits[EYE], 0
    for pile in each(free):
        looks = 1.0 * table.centre.pile_size[pile]
        if eye:
            looks *= math.exp(eye * draw_normal(table.match.timing))
        place = draw_below(table.match.timing, piles + 1)
        glance.pile[index(piles)], glance.looks[index(piles)] = glance.pile[place], glance.looks[place]
        glance.pile[place], glance.looks[place] = pile, looks
        piles += 1
    return piles


@compiled
def take_pile(table: State, seat: int, free: int) -> int:
    """Gives the piles still free."""
    tell(table.match, EventKind.TOOK, seat, table.players[seat].reach_pile, 0)
    return without(free, table.players[seat].reach_pile)


@compiled
def score(table: State) -> int:
    """Add the round's points. Gives the highest total."""
    highest_total = 0
    for seat in range(table.match.players):
        player, place = table.players[index(seat)], table.match.seats[index(seat)]
        cards = table.centre.pile_size[index(player.reach_pile)]
        penalty = table.rules.penalty * player.count[CLUB_FOUR]
        place.score += cards + penalty
        highest_total = max(highest_total, place.score)
        tell(table.match, EventKind.SCORED, seat, cards, penalty)
    return highest_total
