"""Shiesta, a shedding game: lay on the pile or pick it up, and be the first with no cards.

Cards come from the hand, then from the face-up row, then blind from the face-down row. docs/reference/shiesta.md
has the rules in full.
"""

from collections.abc import Callable

from simulator.compiler.calls import call
from simulator.compiler.compiling import compiled
from simulator.games.shiesta.deal import choose_opener, clear_pile, deal, draw, swap
from simulator.games.shiesta.events import EventKind
from simulator.games.shiesta.ranks import NO_RANK
from simulator.games.shiesta.state import ANTICLOCKWISE, CLOCKWISE, Player, State
from simulator.games.shiesta.view import PICK_UP, Lay, View, cards_held, is_out, review_zone, zone_of
from simulator.kernel.bags import SLOTS, copies, put, put_all, size_of, take
from simulator.kernel.bits import has, index, only, rarely
from simulator.kernel.match import NOBODY, UNFINISHED, fault, tell

LAY = 0  # the decision's place in an agent's code
_NO_ANSWER = Lay(NO_RANK, 0)

# How a turn leaves the game.
GOES_ON, OVER, ILLEGAL = 0, 1, 2


@compiled
def play(table: State) -> int:
    """Play one game. Gives its length, UNFINISHED, or a fault."""
    deal(table)
    if table.rules.swap:
        at_fault = swap(table)
        if at_fault != NOBODY:
            return fault(table.match, at_fault)
    choose_opener(table)
    state = play_on(table, ask_strategy, table.rules.max_turns)
    if state == ILLEGAL:
        return fault(table.match, table.centre.seat)
    for seat in range(table.match.players):
        table.match.seats[index(seat)].score = cards_held(table.players[index(seat)])
        if state != OVER and table.rules.play_out and not is_out(table.players[index(seat)]):
            table.match.losers |= only(seat)
    return table.centre.turn if state == OVER else UNFINISHED


@compiled
def ask_strategy(view: View) -> Lay:
    return call(view._state.match.seats[index(view.seat)].agent.code[LAY], view, _NO_ANSWER)


@compiled
def play_on(table: State, choose: Callable[[View], Lay], last_turn: int) -> int:
    """Take turns until the game is over, or `last_turn` has been played."""
    while table.centre.turn < last_turn:
        table.centre.turn += 1
        state = take_turn(table, choose)
        if state != GOES_ON:
            return state
    return GOES_ON


@compiled
def take_turn(table: State, choose: Callable[[View], Lay]) -> int:
    seat = index(table.centre.seat)
    player = table.players[seat]
    legal = legal_ranks(table, player)
    if legal:
        return make_move(table, seat, legal, choose(View(table, seat, legal)))
    if player.zone_ranks:
        return pick_up(table, seat, EventKind.PICKED_UP)
    return play_blind(table, seat)


@compiled
def legal_ranks(table: State, player: Player) -> int:
    legal = player.zone_ranks & table.centre.allowed
    if rarely(not table.rules.special_lead) and not table.centre.run and legal & table.rules.normal:
        return legal & table.rules.normal
    return legal


@compiled
def make_move(table: State, seat: int, legal: int, move: Lay) -> int:
    """Check a player's choice, and carry it out."""
    player, rank, count = table.players[seat], move.rank, move.count
    if rarely(not (0 <= rank < SLOTS and has(legal, rank) and 1 <= count <= copies(zone_of(player), rank))):
        if move == PICK_UP and table.rules.voluntary_pickup and table.centre.run:
            return pick_up(table, seat, EventKind.CHOSE_TO_PICK_UP)
        return ILLEGAL
    take(zone_of(player), rank, count)
    take(player.seen, rank, count)
    add_to_pile(table, rank, count)
    tell(table.match, EventKind.LAID, seat, rank, count)
    if table.centre.stock_size:
        for _ in range(min(table.centre.stock_size, table.rules.hand_size - size_of(player.hand))):
            drawn = draw(table)
            put(player.hand, drawn, 1)
            tell(table.match, EventKind.DREW, seat, drawn, 1)
    review_zone(player)
    return finish_lay(table, seat, rank, count)


@compiled
def play_blind(table: State, seat: int) -> int:
    player = table.players[seat]
    player.face_down_size -= 1
    rank = index(player.face_down[index(player.face_down_size)])
    add_to_pile(table, rank, 1)
    if not has(table.centre.allowed, rank):
        tell(table.match, EventKind.FAILED_BLIND, seat, rank, 1)
        take_pile(table, player)
        return pass_turn(table, after(table, seat))
    tell(table.match, EventKind.LAID_BLIND, seat, rank, 1)
    return finish_lay(table, seat, rank, 1)


@compiled
def pick_up(table: State, seat: int, how: EventKind) -> int:
    tell(table.match, how, seat, NO_RANK, 0)
    take_pile(table, table.players[seat])
    return pass_turn(table, after(table, seat))


@compiled
def finish_lay(table: State, seat: int, rank: int, count: int) -> int:
    """See whether the player is out, then apply the effect of what they laid."""
    rules, centre = table.rules, table.centre
    if rarely(is_out(table.players[seat])):
        go_out(table, seat)
        if not rules.play_out or centre.still_in == 1:
            return OVER
    if rank == rules.attack:
        return attack(table, after(table, seat), rank, count)
    if rank == rules.burn or centre.run >= rules.burning_run:
        tell(table.match, EventKind.BURNED, seat, rank, 0)
        put_all(centre.gone, centre.pile)
        clear_pile(centre)
        return pass_turn(table, seat if rules.burn_again and not is_out(table.players[seat]) else after(table, seat))
    if rank != rules.glass:
        centre.top = rank
    centre.allowed = rules.legal_on[index(centre.top)]
    if rank == rules.reversing:
        centre.direction ^= 1
        tell(table.match, EventKind.REVERSED, seat, rank, 0)
    if rank == rules.skip:
        seat = after(table, seat)
        tell(table.match, EventKind.SKIPPED, seat, rank, 0)
    return pass_turn(table, after(table, seat))


@compiled
def attack(table: State, victim: int, rank: int, count: int) -> int:
    take(table.centre.pile, rank, count)
    put(table.centre.gone, rank, count)
    tell(table.match, EventKind.ATTACKED, victim, rank, 0)
    take_pile(table, table.players[victim])
    return pass_turn(table, after(table, victim) if table.rules.attack_skips else victim)


@compiled
def go_out(table: State, seat: int) -> None:
    """The first player out wins. Their neighbours become each other's."""
    if table.match.winner == NOBODY:
        table.match.winner = seat
    table.centre.still_in -= 1
    left, right = table.players[seat].neighbour[CLOCKWISE], table.players[seat].neighbour[ANTICLOCKWISE]
    table.players[index(left)].neighbour[ANTICLOCKWISE] = right
    table.players[index(right)].neighbour[CLOCKWISE] = left
    tell(table.match, EventKind.WENT_OUT, seat, NO_RANK, 0)


@compiled
def add_to_pile(table: State, rank: int, count: int) -> None:
    centre = table.centre
    put(centre.pile, rank, count)
    centre.run = count + centre.run * (rank == centre.run_rank)
    centre.run_rank = rank


@compiled
def take_pile(table: State, player: Player) -> None:
    put_all(player.hand, table.centre.pile)
    put_all(player.seen, table.centre.pile)
    review_zone(player)
    clear_pile(table.centre)


@compiled
def after(table: State, seat: int) -> int:
    return index(table.players[seat].neighbour[index(table.centre.direction)])


@compiled
def pass_turn(table: State, seat: int) -> int:
    table.centre.seat = seat
    return GOES_ON
