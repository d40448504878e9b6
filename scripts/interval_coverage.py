"""Measure how often the intervals cover the figures of one very long run, over many seeds."""

import argparse
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from statistics import mean

import simulator
from simulator.reporting.documents import Json as Document

CLOSE_PAIR = ["priority:order=456789JQKA2T3", "priority:order=456789JQKAT23"]
BASELINES = ["saver", "lowest", "highest", "random"]
TRUTH_SEED = 10**12  # apart from the seeds that are tried

Check = Callable[[Document, Document], list[bool]]


@dataclass(frozen=True)
class Coverage:
    """The share of seeds in which one interval of a case covered its true value."""

    case: str
    interval: str
    coverage: float
    is_conservative: bool  # by design it covers more than 95%


def by_label(document: Document) -> dict[str, Document]:
    """Return the strategies' figures in a run or a comparison, by label."""
    return {each["strategy"]: each for each in document.get("ranking") or document["entrants"]}


def each_covers(name: str, sample: Document, truth: Document) -> list[bool]:
    """Return whether each strategy's interval for the named figure covers its true value."""
    true = by_label(truth)
    return [
        each[f"{name}_low"] <= true[label][name] <= each[f"{name}_high"] for label, each in by_label(sample).items()
    ]


def length_covers(sample: Document, truth: Document) -> list[bool]:
    """Return whether the interval of the mean length covers its true value, as a list of one."""
    return [sample["mean_length_low"] <= truth["mean_length"] <= sample["mean_length_high"]]


def all_pairs_cover(sample: Document, truth: Document) -> list[bool]:
    """Return whether the intervals of all pairs cover their true differences, as a list of one."""
    rate = {label: each["win_rate"] for label, each in by_label(truth).items()}
    return [all(pair["low"] <= rate[pair["a"]] - rate[pair["b"]] <= pair["high"] for pair in sample["pairs"])]


SINGLE: dict[str, Check] = {
    "a win rate": partial(each_covers, "win_rate"),
    "a mean score": partial(each_covers, "mean_score"),
    "the mean length": length_covers,
}
PAIRS: dict[str, Check] = {"all pairs together": all_pairs_cover}


def measure_coverage(seeds: int, long_run: int, quick: bool = False) -> Iterator[Coverage]:
    """Yield the coverage of each interval, against a run of `long_run` games. `quick` leaves out the slower cases."""
    run, compare = partial(simulator.run, quiet=True), partial(simulator.compare, quiet=True)
    cases = [
        ("run, Shiesta, 2,000 games", partial(run, "shiesta", BASELINES), {"games": 2000}, SINGLE),
        (
            "compare, Shiesta, 4 strategies at 3 seats, 3,000 games",
            partial(compare, "shiesta", BASELINES, players=3),
            {"games": 3000},
            SINGLE | PAIRS,
        ),
        (
            "compare, the close pair, --until-decided",
            partial(compare, "shiesta", CLOSE_PAIR),
            {"until_decided": True, "games": 6_000 if quick else None},
            PAIRS,
        ),
    ]
    if not quick:
        cases += [
            (
                "compare, Shiesta, 2 strategies, 1,000 games",
                partial(compare, "shiesta", BASELINES[:2]),
                {"games": 1000},
                SINGLE | PAIRS,
            ),
            (
                "compare, the close pair, --until-decided --margin 0.001",
                partial(compare, "shiesta", CLOSE_PAIR),
                {"until_decided": True, "margin": 0.001},
                PAIRS,
            ),
            (
                "compare, Abroasta, 5 strategies, 2,000 games",
                partial(compare, "abroasta"),
                {"games": 2000},
                SINGLE | PAIRS,
            ),
        ]
    for case, play, size, checks in cases:
        truth = play(games=long_run // (20 if "Abroasta" in case else 1), seed=TRUTH_SEED).document
        samples = [play(seed=seed, workers=1, chunk_size=5000, **size).document for seed in range(seeds)]
        for interval, check in checks.items():
            covered = mean(hit for sample in samples for hit in check(sample, truth))
            yield Coverage(case, interval, covered, is_conservative=interval in PAIRS)


def main() -> None:
    """Print the coverages as a Markdown table, and what sharing deals saves."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=1000)
    parser.add_argument("--long-run", type=int, default=40_000_000, help="games; Abroasta plays a twentieth")
    arguments = parser.parse_args()
    print("| case | interval | covers |\n| --- | --- | --: |")
    for row in measure_coverage(arguments.seeds, arguments.long_run):
        print(f"| {row.case} | {row.interval} | {row.coverage:.1%} |", flush=True)
    close = simulator.compare("shiesta", CLOSE_PAIR, games=arguments.long_run, seed=TRUTH_SEED, quiet=True)
    shared = close.lead["high"] - close.lead["difference"]
    independent = 1.96 * math.sqrt(0.25 / close.games)  # each game moves the difference by a half, either way
    print(f"\nThe close pair differs by {close.lead['difference']:.3%}. Its interval is {shared / independent:.2f} as")
    print(f"wide as independent games give, which saves a factor of {(independent / shared) ** 2:.1f} in games.")


if __name__ == "__main__":
    main()
