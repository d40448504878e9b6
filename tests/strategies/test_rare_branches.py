"""Branches that only other players bring about, and that compiled code once played otherwise than Python does."""

import pytest

import simulator
from simulator import BadInput, StrategyFailed
from tests.helpers import write

HIGH_IF = """
import math
from simulator.games.shiesta import EventKind, lay_cheapest, lay_usual, strategy

def watch(view, event):
    if event.kind == EventKind.CHOSE_TO_PICK_UP:
        view.memory[event.seat] += event.amount

def log_orders(n):
    try:
        return math.log(math.factorial(n))
    except Exception:
        return 0.0

@strategy(observe=watch)
def mine(view):
    after, before = view.after(view.seat), view.before(view.seat)
    if {condition}:
        return lay_usual(view, {rank})
    return lay_cheapest(view)

@strategy
def collector(view):
    return (-1, 0) if view.may_pick_up and view.pile_size > 4 and view.turn < 60 else lay_cheapest(view)
"""
QUADS = "{rank for rank in view.legal if view.copies(rank) == 4}"


def lengths(condition, rank="max(view.legal)", **options):
    write("mine.py", HIGH_IF.format(condition=condition, rank=rank))
    seated = ["mine.py:mine", "mine.py:collector", "mine.py:collector"]
    return simulator.run("shiesta", seated, rules={"voluntary_pickup": True}, games=40, seed=1, **options).length_counts


@pytest.mark.slow
@pytest.mark.parametrize(
    ("condition", "rank", "expected"),
    [
        ("(view.memory[after] > 0) + (view.memory[before] > 0) == 2", "max(view.legal)", r"True \+ True.*\n.*line 17"),
        (f"len({QUADS})", f"max({QUADS}, key=view.copies)", r"order of a set.*\n.*line 18"),
        ("log_orders(int(view.memory[after])) > 20", "max(view.legal)", r"`try`.*\n.*line 9"),
    ],
)
def test_what_may_differ_is_not_compiled(condition, rank, expected):
    with pytest.raises(BadInput, match=expected):
        lengths(condition, rank, strict=True)
    assert lengths(condition, rank) == lengths(condition, rank, no_jit=True)


@pytest.mark.slow
def test_pow_is_guarded_as_the_operator_is():
    condition = "pow(10, int(view.memory[after])) > 10**12"
    assert lengths(condition) == lengths(condition, no_jit=True) != lengths("False", no_jit=True)


def test_a_complex_root_fails_as_in_python():
    with pytest.raises(StrategyFailed, match=r"TypeError.*complex"):
        lengths("(8 - int(view.memory[after])) ** 0.5 > 0.5")
