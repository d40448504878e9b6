"""The skip card goes on anything."""


# Name one with --rule skip=RANK, or use --preset shithead.
def may_lay(table, seat, rank, usual):
    return usual or rank in table.rules.skip_ranks
