"""Play the study files in results/studies, and write results/ again: its text, tables and plots."""

import argparse
import itertools
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined

import simulator
from simulator.reporting.words import figure, interval, percent
from simulator.statistics.intervals import ERROR, Estimate, wilson

RESULTS = Path(__file__).resolve().parent.parent / "results"
STUDIES = RESULTS / "studies"
QUICK_GAMES = 120

Fields = dict[str, Any]


def play(name: str, runs: Path, quick: bool) -> simulator.Result:
    folder = runs / name
    if folder.exists():
        return simulator.resume(folder)
    return simulator.batch(STUDIES / f"{name}.toml", out=folder, games=QUICK_GAMES if quick else None)


def cell(sweep: Fields, *values: object) -> Fields:
    return next(each for each in sweep["cells"] if tuple(each["at"].values()) == values)


def who(trial: Fields, label: str) -> Fields:
    return next(each for each in trial.get("ranking") or trial["entrants"] if each["strategy"] == label)


def estimate(fields: Fields, name: str) -> Estimate:
    return Estimate(fields[name], fields[f"{name}_low"], fields[f"{name}_high"])


def rate(fields: Fields, name: str = "win_rate") -> str:
    return f"{percent(estimate(fields, name))} ({interval(estimate(fields, name), 100)})"


def mean(fields: Fields, name: str) -> str:
    return f"{figure(estimate(fields, name))} ({interval(estimate(fields, name))})"


def gap(pair: Fields) -> str:
    return f"{100 * pair['difference']:.2f} ({interval(Estimate(None, pair['low'], pair['high']), 100)})"


def less(one: Fields, other: Fields, name: str = "win_rate") -> Fields:
    """A difference whose interval adds both widths, which holds however the two figures are related."""
    low, high = one[f"{name}_low"] - other[f"{name}_high"], one[f"{name}_high"] - other[f"{name}_low"]
    return {"difference": one[name] - other[name], "low": low, "high": high}


def proportion(part: int, whole: int) -> Fields:
    return wilson(part / whole, whole, ERROR).fields("win_rate")


def count_where(counts: dict[str, int], least: int, most: float = float("inf")) -> Fields:
    """The share of finished games with a value in this range."""
    part = sum(count for value, count in counts.items() if least <= int(value) <= most)
    return proportion(part, sum(counts.values()))


def seat_spread(run: Fields) -> Fields:
    seats = sorted(run["seats"], key=lambda seat: seat["win_rate"])
    return less(seats[-1], seats[0])


def break_even(sweep: Fields, floor: float) -> str:
    """How much slower the first player may be and still win par, between the two nearest cells."""
    cells = [each for each in sweep["cells"] if each["at"]["reaction_floor"] == floor]
    times = [each["at"]["1.reaction"] for each in cells]

    def crossing(name: str) -> str:
        edges = [each["entrants"][0][name] - 1 / each["players"] for each in cells]
        for (early, above), (late, below) in itertools.pairwise(zip(times, edges, strict=True)):
            if above > 0 >= below:
                return f"{1000 * (early + (late - early) * above / (above - below) - times[0]):.1f}"
        return "off the axis"

    return f"{crossing('win_rate')} ms ({crossing('win_rate_low')} to {crossing('win_rate_high')})"


def write_tables(studies: dict[str, simulator.Result], folder: Path) -> None:
    """A table of rates for each study file, and one of seats."""
    folder.mkdir()
    for name, study in studies.items():
        for kind, suffix in (("table", ""), ("seats", "-seats")):
            results = {experiment: study[experiment] for experiment in study.experiments.name}
            frames = {key: getattr(result, kind) for key, result in results.items() if hasattr(result, kind)}
            table = pd.concat(frames, names=["experiment", None]).reset_index(level=0)
            table.drop(columns="spec", errors="ignore").to_csv(
                folder / f"{name}{suffix}.csv", index=False, float_format="%.6g"
            )


def write_text_and_plots(studies: dict[str, simulator.Result], out: Path, quick: bool) -> None:
    def plot(study: str, name: str) -> str:
        drawn, link = studies[study].plot(name), f"plots/{study}.{name}.png"
        drawn.savefig(out / link, dpi=110)
        return f"![{drawn.description.partition('. ')[0]}]({link})"  # type: ignore[attr-defined]

    def claim(holds: bool, what: str) -> None:
        """The words around the figures were written for these results. New results must still bear them out."""
        if not holds and not quick:
            sys.exit(f"The results no longer show that {what}. Rewrite {STUDIES / 'README.md.jinja'}.")

    (out / "plots").mkdir()
    pages = Environment(
        loader=FileSystemLoader(STUDIES),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
        extensions=["jinja2.ext.do"],
    )
    helpers: list[Callable[..., Any]] = [cell, who, rate, mean, gap, less, proportion, count_where, seat_spread]
    pages.globals |= {each.__name__: each for each in (*helpers, break_even, plot, claim)}
    documents = {
        name.replace("-", "_"): {each["name"]: each for each in study.document["experiments"]}
        for name, study in studies.items()
    }
    text = pages.get_template("README.md.jinja").render(documents, quick=quick, version=simulator.__version__)
    (out / "README.md").write_text(text, encoding="utf-8")


def publish(draft: Path, out: Path) -> None:
    """Only the study's own files are written, and only once all of them have been made."""
    try:
        shutil.copytree(draft, out, dirs_exist_ok=True)
    except OSError as error:
        sys.exit(f"Cannot write {out}: {error}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/study", description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a few games only, to try it out; needs --out")
    parser.add_argument("--out", type=Path, help="default: results/")
    parser.add_argument("--runs", type=Path, help="keep the runs' folders here, and resume or reuse those there")
    arguments = parser.parse_args()
    if arguments.quick and not arguments.out:
        parser.error("--quick needs --out, so that it does not replace the real study")
    with tempfile.TemporaryDirectory() as scratch:
        draft, runs = Path(scratch, "draft"), arguments.runs or Path(scratch, "runs")
        studies = {path.stem: play(path.stem, runs, arguments.quick) for path in sorted(STUDIES.glob("*.toml"))}
        draft.mkdir()
        write_tables(studies, draft / "tables")
        write_text_and_plots(studies, draft, arguments.quick)
        publish(draft, arguments.out or RESULTS)
    print((arguments.out or RESULTS) / "README.md")


if __name__ == "__main__":
    main()
