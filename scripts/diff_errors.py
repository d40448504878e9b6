"""Count how often `diff` finds a change between two runs that differ only by chance."""

import tempfile
from pathlib import Path
from typing import Any

import simulator

PAIRS = 200
_TWO, _THREE = ["saver", "lowest"], ["saver", "lowest", "random"]

# Each case is a command, a game, the options of A, and those in which B differs. A seed of B's is added to A's.
CASES: dict[str, tuple[str, str, dict[str, Any], dict[str, Any]]] = {
    "run": ("run", "shiesta", {"strategies": _TWO, "players": 4, "games": 2000}, {}),
    "run, 30 games against 3,000": ("run", "shiesta", {"strategies": _TWO, "games": 30}, {"games": 3000}),
    "compare": ("compare", "shiesta", {"strategies": _THREE, "games": 2000}, {}),
    "compare, Abroasta": ("compare", "abroasta", {"strategies": ["lowest", "highest"], "games": 200}, {}),
    "compare --until-decided": ("compare", "shiesta", {"strategies": _THREE, "until_decided": True}, {}),
    "sweep": ("sweep", "shiesta", {"strategies": _TWO, "players": "2,3", "decks": "1,2", "games": 500}, {}),
    "effect": ("effect", "shiesta", {"strategies": "lowest", "expert": "saver", "decks": "1,2", "games": 1000}, {}),
    "seats swapped, one seed": (
        "run",
        "shiesta",
        {"strategies": _TWO, "games": 1000},
        {"strategies": _TWO[::-1], "seed": 0},
    ),
}


def false_alarms(case: str, pairs: int) -> int:
    """Return in how many pairs of runs `diff` calls any figure higher or lower."""
    command, game, a, b = CASES[case]
    play, found = getattr(simulator, command), 0
    for seed in range(1, 2 * pairs, 2):
        with tempfile.TemporaryDirectory() as folder:
            for name, options, step in (("a", a, 0), ("b", a | b, b.get("seed", 1))):
                play(game, **options | {"seed": seed + step}, out=Path(folder, name), workers=1, quiet=True)
            found += any(simulator.diff(Path(folder, "a"), Path(folder, "b")).changes.verdict != "undecided")
    return found


if __name__ == "__main__":
    for case in CASES:
        print(f"| {case} | {false_alarms(case, PAIRS) / PAIRS:.1%} |", flush=True)
