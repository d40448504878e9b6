"""Programs made from the allowlist give Python's result, or stop so that Python can give it. Others do not compile."""

import itertools
import math
import operator
import random
import textwrap

import pytest

from simulator.strategies.translation import allowlist
from simulator.strategies.translation.diagnostics import NotAllowed
from tests.strategies.both_meanings import STOPPED, compile_exactly, load, outcome

INTS = [0, 1, -1, 2, 3, -7, 63, 64, 127, 2**31, 2**53, 2**53 + 1, -(2**53) - 1, 3037000500, 2**63 - 1, -(2**63)]
FLOATS = [0.0, -0.0, 0.1, 0.5, -2.5, 2.675, 3.0, 1e-320, 2.0**53, 2.0**63, -1e308, math.inf, -math.inf, math.nan]
USUAL = (5, 3, 0.7, 0.3)

SYMBOLS = {
    **{operator.add: "+", operator.sub: "-", operator.mul: "*", operator.truediv: "/", operator.floordiv: "//"},
    **{operator.mod: "%", operator.pow: "**", operator.and_: "&", operator.or_: "|", operator.xor: "^"},
    **{operator.lshift: "<<", operator.rshift: ">>", operator.neg: "-", operator.pos: "+", operator.invert: "~"},
    **{operator.lt: "<", operator.le: "<=", operator.gt: ">", operator.ge: ">=", operator.eq: "==", operator.ne: "!="},
}
UNARY = {operator.neg, operator.pos, operator.invert}
BINARY_CALLS = {divmod, min, max, math.pow, math.gcd, math.comb, math.perm}
# An int, a float, a bool, either of two in one variable, and NumPy's scalars.
LEFT = ["i", "x", "(i > j)", "(i if i > j else x)", "WIDE[i % 4]", "BYTES[i % 4]"]
RIGHT = ["j", "y", "(x > y)", "(j if x > y else y)", "2", "0.5"]
TABLES = "WIDE = np.array([5, -3, 2**62, 2**53 + 1]); BYTES = np.array([100, 3, -128, 127], np.int8)"


def spelt(operation, left, right):
    if operation in SYMBOLS:
        return f"({SYMBOLS[operation]}{left})" if operation in UNARY else f"({left} {SYMBOLS[operation]} {right})"
    name = f"math.{operation.__name__}" if operation.__module__ == "math" else operation.__name__
    call = f"{name}({left}, {right})" if operation in BINARY_CALLS else f"{name}({left})"
    return f"{call}[{len(left) % 2}]" if operation is divmod else call


def inputs(count):
    draw = random.Random(1)
    extreme = [(*draw.choices(INTS, k=2), *draw.choices(FLOATS, k=2)) for _ in range(count)]
    plain = [(draw.randint(-9, 9), draw.randint(-9, 9), draw.uniform(-3, 3), draw.uniform(-3, 3)) for _ in range(count)]
    return extreme + plain


def compare(bodies, before=TABLES, count=150):
    """Compile these bodies of f(i, j, x, y) together, and compare each with its Python. All must compile."""
    bodies = [textwrap.dedent(each).strip() if "return" in each else f"return {each}" for each in bodies]
    functions = [f"def f{k}(i, j, x, y):\n{textwrap.indent(body, '    ')}" for k, body in enumerate(bodies)]
    source = "\n".join([textwrap.dedent(before), *functions, "def f(k, i, j, x, y):"])
    each_alone = load(f"{source} return globals()[f'f{{k}}'](i, j, x, y)")
    is_float = [isinstance(outcome(each_alone, k, *USUAL), float) for k in range(len(bodies))]
    calls = [
        f"    if k == {k}: return {f'0, float(f{k}(i, j, x, y))' if is_float[k] else f'int(f{k}(i, j, x, y)), 0.0'}"
        for k in range(len(bodies))
    ]
    in_python = load("\n".join([source, *calls, "    return 0, 0.0"]))
    compiled = compile_exactly(in_python, 0, *USUAL)
    compiled(len(bodies), *USUAL)
    wrong = {}
    for (k, body), given in itertools.product(enumerate(bodies), [USUAL, *inputs(count)]):
        ours = outcome(lambda *given, k=k: compiled(k, *given)[is_float[k]], *given)
        if ours != STOPPED or (given is USUAL and "BYTES" not in body):
            pythons = outcome(lambda *given, k=k: in_python(k, *given)[is_float[k]], *given)
            if ours != pythons:
                wrong.setdefault(body, (given, ours, pythons))
    assert not wrong, "\n".join(f"{body}: {found}" for body, found in wrong.items())


def generated(seed):
    """Each operation on the list, on operands that Python takes for it."""
    draw, found = random.Random(seed), []
    takes = load(f"{TABLES}\ndef f(text, i, j, x, y): return eval(text)")
    for operation in sorted(allowlist.ON_NUMBERS | allowlist.COMPARISONS | {min, max}, key=repr):
        is_whole = operation in allowlist.BITWISE or operation in (math.gcd, math.comb, math.perm, math.factorial)
        pairs = [
            (left, right)
            for left, right in itertools.product(LEFT, RIGHT)
            if not (is_whole and "else" in left + right)
            and not (operation is operator.pow and "[" in left and "y" in right)  # NumPy rounds it by processor
            and not (operation is operator.invert and ">" in left)
            and outcome(takes, spelt(operation, left, right), *USUAL) != STOPPED
        ]
        texts = sorted({spelt(operation, *pair) for pair in pairs})
        found += draw.sample(texts, min(len(texts), 1 if operation in allowlist.MATH_ON_FLOATS else 3))
    return found


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1, 2])
def test_each_operation_on_numbers_gives_pythons_result_or_stops(seed):
    compare(generated(seed))


@pytest.mark.slow
def test_rounding_powers_and_sums_are_pythons_to_the_last_digit():
    compare(
        [
            "round(x * 1.01, 2)",
            "round(2.675 * i + 0.0001 * j, 2)",
            "x ** 2 + y ** 3 + 2 ** x + 10.0 ** y",
            "pow(i, j)",
            "best = None\nif i:\n    best = x\nreturn round(best) + math.floor(best)",
            "(22 - i) ** 0.5",
            "sum(x * k + y for k in range(9))",
            "sum([x, y, 0.1, 1e16, -1e16])",
            "sum(x * ROW[k] for k in range(9))",
            "sum(x * k if k % 2 else 0 for k in range(9))",
            "sum(ROW[k] > x for k in range(9))",
            "(ROW * x).sum() + np.sum(ROW[:7] * y) + ROW[::-3].sum()",
            "(ROW[: 90 + abs(i) % 900] + x).sum()",
            "(ROW + y).mean() + WIDE[:2].mean()",
            "(GRID * x).sum(axis=1)[i % 5] + (GRID * y).sum(axis=0)[j % 200] + GRID.sum()",
            "float(SINGLES.sum()) + float(SINGLES[i % 9] * SINGLES[j % 9])",
            "SINGLES[i % 9] > 0.5",
            "total = 0\nfor k in range(3):\n    total += x if k == j else i\nreturn (total * i - 1) / 3",
            "total = 0\nfor k in range(i % 4):\n    total += BYTES[k]\nreturn total + 1",
            "(i * 6364136223846793005 + j) & 0xFFFF",
        ],
        f"{TABLES}\nROW = np.sin(np.arange(1000.0)); GRID = ROW.reshape(5, 200); SINGLES = ROW[:300].astype('f4')",
    )


@pytest.mark.slow
def test_containers_give_pythons_result_or_stop():
    compare(
        [
            "min([x, y, 0.5]) + max(y, x, i)",
            "sorted([x, y, 0.5, -1.0])[1]",
            "sorted([i, j, 3, 4], key=lambda k: (k % 2, x), reverse=True)[0]",
            "items = [x, y, 1.0]\nitems.sort()\nreturn items[0]",
            "(x, i) < (x, j)",
            "(i, j) == (x, y) or x in [i, j] or i in ORDER or y in (x, 0.5)",
            "[4, 5, 6][i] + (7, 8, 9)[j] + ORDER[i] + len([1, 2, 3][i:j])",
            "a = [i]\nb = a\nb += [j]\nrows = [a] * 2\nrows[0].append(7)\nreturn len(a) + rows[1][-1] + a.pop(j - 3)",
            "seen = {i, j, 3}\nseen.add(4)\nseen.discard(j)\nreturn len(seen) + max(seen) + (5 in seen) + sum(seen)",
            "d = {k: x * k for k in range(4)}\nd[i] = y\nreturn d.get(j, 0.0) + max(d, key=d.get) + sum(d.values())",
            "sum(a * b for a, b in zip(ORDER, reversed(range(j % 5)))) + [k for k, _ in enumerate(ORDER, i)][1]",
            "len(range(i, j)) + (i in range(0, j, 2))",
            "scores = [0.0] * 3\nscores[1] = i\nreturn scores.index(max(scores)) + scores[1] % 2",
            "best = None\nfor k in (i, j):\n    if best is None or k > best:\n        best = k\nreturn best",
            "apply(lambda k: k * k, i)",
            "good = (k for k in ORDER if k > i)\nreturn next(iter(ORDER)) + min(good, default=0)",
            "Pair(i, x).score + Pair(*(j, y)).rank + NAMED['a'] + NAMED.get('c', 2)",
        ],
        """
        ORDER = [4, 9, 2, 7, 1, 0]; NAMED = {"a": 1, "b": 0.5}
        def apply(function, value): return function(value)
        @dataclass
        class Pair:
            rank: int
            score: float = 0.0
        """,
    )


@pytest.mark.slow
def test_arrays_give_numpys_result_or_stop():
    compare(
        [
            "(WIDE * i + j).sum() + (WIDE // j)[1] + (WIDE % j)[0]",
            "(WIDE * i).prod() ^ np.cumsum(WIDE + j)[-1]",
            "a = np.array([x, y, 0.5])\nreturn a.argmax() + 3 * np.argmin(a)",
            "a = np.array([x, y, i])\nreturn a.max() + np.maximum(a, y)[0] + np.sort(a)[0]",
            "(((ROW > x) + (ROW > y)) * 3).sum() + np.count_nonzero(~(ROW > x))",
            "(ROW / x)[1] + (ROW // y)[2] + (ROW % y)[3]",
            "ROW[np.array([i, j])].sum() + ROW[ROW > x].sum()",
            "a = np.zeros(6, np.int64)\na[i] = x\na[1:] = a[:-1]\na += j\nreturn a[-1] + a[2]",
            "a = np.zeros(2, np.int8)\na[0] = i\nreturn int(a[0])",
            "a = np.array([k * x for k in range(4)])\na *= 2\nreturn np.where(a > y, a, -np.inf)[j] + a.shape[0]",
            "np.argsort(np.array([i, j, 3]), kind='stable')[0]",
            "int(BYTES[i]) * 1000 + BYTES[j] / 2 + (BYTES > i).sum()",
            "(ROW * x).astype(int)[1] + np.zeros(2, dtype=bool).sum() + np.ones(2, dtype=float)[0]",
            "np.array([[k * m + i for k in range(2)] for m in range(2)])[1, j % 2]",
            "a = np.zeros(3, dtype=int)\na.fill(i)\nreturn np.roll(np.repeat(WIDE, 2), j % 99)[0] ^ a[:1].item()",
            "np.unique(np.array([i, j, 3]))[0] + np.searchsorted(np.arange(9), j)",
        ],
        f"{TABLES}\nROW = np.sin(np.arange(8.0))",
    )


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("return (ROW[0] > x) + (ROW[1] > x)", "True + True is True"),
        ("return both(ROW[0] > x, ROW[1] > x)", "True + True is True"),
        ("return ~(i > 0)", "~True"),
        ("return SINGLES[i] * x", "float32"),
        ("return (BYTES + i)[0]", "int8"),
        ("return UNSIGNED[0] - UNSIGNED[i]", "uint64"),
        ("return max({i, 8}, key=lambda k: k % 8)", "order of a set"),
        ("return {i, 8}.pop()", ".pop of set"),
        ("return hash(i)", "hash"),
        ("return operator.mul(i, i)", "operator.mul"),
        ("pair = i, x\n    return math.pow(*pair)", "math.pow"),
        ("return math.hypot(x, x)", "math.hypot"),
        ("return isinstance(ROW[0], int)", "isinstance"),
        ("return (ROW[0] > x) is True", "Write =="),
        ("return ORDER[:2] == (4, 9)", "global list"),
        ("return len(LONG * 2)", "global list"),
        ("flags = {0: False}\n    return flags.get(1, i)", "would cut"),
        ("return sum(k for k in i)", "each("),
        ("try:\n        return 1 // i\n    finally:\n        pass", "`try`"),
        ("items = (k for k in range(i))\n    return sum(items) + sum(items)", "generator"),
        ("items = [i]\n    return min(ORDER, default=items.pop())", "out of turn"),
        ("if i and (found := i):\n        pass\n    return found", "before it is set"),
        ("a = np.ones(4)\n    a[1:] += a[:-1]\n    return a[3]", "part of itself"),
        ("return (GRID.T * x).sum()", "order of adding"),
        ("_total = i\n    return sum(k * _total for k in range(3))", "Rename it"),
        ("a = [i, i]\n    return min(ORDER, key=(ORDER * a.pop()).__getitem__)", "out of turn"),
        ("a = [i, i]\n    b = a\n    for k in (n for n in a):\n        b[1] = i = k + 1\n    return i", "generator"),
        ("ok = lambda k: k > i\n    for k in filter(ok, ORDER):\n        i = k\n    return i", "generator"),
        ("a = [i, i]\n    for k in reversed(a):\n        wipe(a)\n    return a[0]", "generator"),
        ("a = b = tuple(k for k in ORDER)\n    a += b\n    return len(b)", "changed in place"),
        ("return ~FLAG + i", "Flag"),
        ("return DOUBLED[i]", "Doubled"),
        ("a = np.zeros((2, 3))\n    a[:, :].ravel()[0] = x\n    return a[0, 0]", "flatten"),
        ("return typed(i)", "Leave out its decorator"),
    ],
)
def test_what_is_not_known_to_mean_the_same_is_refused_with_its_line(body, expected):
    before = f"""
        import enum, numba, operator
        class Doubled(dict):
            def __getitem__(self, key): return 2 * self.get(key)
        DOUBLED = Doubled([(1, 3)]); FLAG = enum.IntFlag("Flags", "A B").A
        {TABLES}; ROW = np.ones(3); GRID = np.ones((3, 3)); SINGLES = np.ones(3, "f4"); UNSIGNED = np.ones(3, "u1")
        ORDER = [4, 9, 2]; LONG = list(range(99))
        def wipe(items): items[0] = 0
        def both(a, b): return a + b
        @numba.vectorize
        def typed(n): return n
    """
    with pytest.raises(NotAllowed, match=r"program\d+\.py, line \d+: \S") as refusal:
        compile_exactly(load(f"{textwrap.dedent(before)}\ndef f(i, x):\n    {body}"), 1, 0.5)
    assert expected in str(refusal.value)


@pytest.mark.parametrize("body", ["if i: k = 1\n    return k", "try: return 1 // i\n    except Exception: return 0"])
def test_a_function_whose_source_is_lost_is_held_to_the_list_too(body):
    exec(f"def f(i):\n    {body}\ndef g(i): return [i * i, 2][0]", namespace := {"__name__": "prompt"})
    with pytest.raises(NotAllowed, match=r"before it is set|`try`"):
        compile_exactly(namespace["f"], 1)
    square = compile_exactly(namespace["g"], 1)
    assert [outcome(square, 3), outcome(square, 2**32)] == [9, STOPPED]


def test_a_variable_that_starts_as_none_equals_another_none():
    source = "def find(i): return i if i > 0 else None\n"
    source += "def f(i):\n    best = None\n    if i > 5:\n        best = 7\n    return best == find(i)"
    compiled = compile_exactly(load(source), 1)
    assert [compiled(i) for i in (0, 1, 6, 7)] == [True, False, False, True]
