"""The start of a game of Shiesta: the deal, the swap and the choice of who opens."""

from simulator.compiler.calls import call, copy_record
from simulator.compiler.compiling import compiled
from simulator.games.shiesta.events import EventKind
from simulator.games.shiesta.ranks import ALL_RANKS, NO_RANK
from simulator.games.shiesta.state import ANTICLOCKWISE, CLOCKWISE, Centre, Player, State
from simulator.games.shiesta.view import KEEP, View, review_zone
from simulator.kernel.bags import empty, put, put_all, ranks_in, take, take_all
from simulator.kernel.bits import each, has, index, lowest, only
from simulator.kernel.chance import draw_below
from simulator.kernel.match import NOBODY, tell

SWAP = 1  # the decision's place in an agent's code
_NO_ANSWER = -2


@compiled
def draw(table: State) -> int:
    """The next card of the stock. Shuffling as we draw gives the same order whoever draws."""
    size = table.centre.stock_size
    place = draw_below(table.match.cards, size)
    rank = index(table.stock[place])
    table.stock[place] = table.stock[index(size - 1)]
    table.centre.stock_size = size - 1
    return rank


@compiled
def clear_pile(centre: Centre) -> None:
    empty(centre.pile)
    centre.top = centre.run_rank = NO_RANK
    centre.run = 0
    centre.allowed = ALL_RANKS


@compiled
def deal(table: State) -> None:
    rules, centre, players = table.rules, table.centre, table.match.players
    clear_pile(centre)
    empty(centre.gone)
    centre.direction, centre.turn, centre.still_in = CLOCKWISE, 0, players
    centre.stock_size = 52 * rules.decks
    for place in range(centre.stock_size):
        table.stock[index(place)] = rules.fresh_stock[index(place)]
    for seat in range(players):
        player = table.players[index(seat)]
        player.neighbour[CLOCKWISE] = seat + 1 if seat + 1 < players else 0
        player.neighbour[ANTICLOCKWISE] = seat - 1 if seat else players - 1
        _deal_to(table, player)
    for seat in range(players):
        review_zone(table.players[index(seat)])
        tell(table.match, EventKind.DEALT, seat, NO_RANK, 0)


@compiled
def _deal_to(table: State, player: Player) -> None:
    empty(player.hand)
    empty(player.face_up)
    empty(player.seen)
    empty(player.chosen)
    player.face_down_size = table.rules.table_size
    for place in range(table.rules.table_size):
        player.face_down[index(place)] = draw(table)
        player.face_up.count[draw(table)] += 1
    for _ in range(table.rules.hand_dealt):
        player.hand.count[draw(table)] += 1


@compiled
def swap(table: State) -> int:
    """Let everyone choose a face-up row, and only then show the new rows. Gives the seat at fault, or NOBODY."""
    swappers = 0
    for seat in range(table.match.players):
        code = table.match.seats[index(seat)].agent.code[SWAP]
        if code:
            answer = _choose_row(table, seat, code)
            if answer == _NO_ANSWER:
                return seat
            swappers |= only(seat) * (answer != KEEP)
    for seat in each(swappers):
        player = table.players[seat]
        copy_record(player.seen, player.face_up)
        take_all(player.seen, player.chosen)
        copy_record(player.face_up, player.chosen)
    for seat in each(swappers):
        tell(table.match, EventKind.SWAPPED, seat, NO_RANK, 0)
    return NOBODY


@compiled
def _choose_row(table: State, seat: int, code: int) -> int:
    """With hand and row held together, ask for the new row card by card. Gives the last answer."""
    player = table.players[index(seat)]
    copy_record(table.dealt_hand, player.hand)
    put_all(player.hand, player.face_up)
    rank = KEEP
    for _ in range(table.rules.table_size):
        rank = call(code, View(table, seat, ranks_in(player.hand)), _NO_ANSWER)
        if rank == KEEP:
            break
        if not (0 <= rank < 16 and has(ranks_in(player.hand), rank)):
            return _NO_ANSWER
        take(player.hand, rank, 1)
        put(player.chosen, rank, 1)
    if rank == KEEP:
        copy_record(player.hand, table.dealt_hand)
    review_zone(player)
    return rank


@compiled
def choose_opener(table: State) -> None:
    """The opener must lay their lowest normal rank. If nobody has one, seat 1 takes an ordinary turn."""
    opener, opening = 0, lowest(0)
    for seat in range(table.match.players):
        rank = lowest(ranks_in(table.players[index(seat)].hand) & table.rules.normal)
        if rank < opening:
            opener, opening = seat, rank
        if opening < lowest(0) and not table.rules.lowest_starts:
            break
    table.centre.seat = opener
    table.centre.allowed = only(opening) if opening < lowest(0) else ALL_RANKS
