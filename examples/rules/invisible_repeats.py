"""A glass card repeats the skip or the reversal of the card beneath it."""


# A glass card leaves the top as it was. Name one with --rule glass=RANK, or use --preset shithead.
def after_lay(table, seat, rank, count):
    rules, top = table.rules, table.top
    if rank in rules.glass_ranks:
        if top in rules.reverse_ranks or (top in rules.low_ranks and rules.low_reverses):
            table.reverse()
        if top in rules.skip_ranks:
            table.skip()
