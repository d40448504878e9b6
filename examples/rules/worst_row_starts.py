"""The player with the worst face-up row starts. Free cards count as best, and the earliest seat wins a tie."""


def worth(table, seat):
    return sum(table.cost(rank) * table.face_up(seat, rank) for rank in table.face_up_ranks(seat))


def starter(table, usual):
    return min(range(table.players), key=lambda seat: worth(table, seat))
