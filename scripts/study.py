"""Play the study in results/studies, and write results/ again: its text, tables and plots."""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path
from typing import cast

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from study_cards import card_worth, plot_card_worth
from study_figures import HELPERS, Margins

import simulator
from simulator.reporting.plots.style import Plot

RESULTS = Path(__file__).resolve().parent.parent / "results"
STUDIES = RESULTS / "studies"
# Each study file, with its games under --quick. A balance needs a few for each of its tables.
STUDY_FILES = {"shiesta": 40, "abroasta": 40, "rules": 1_800, "cards": 40, "tips": 40}


def play(name: str, runs: Path, quick: bool) -> simulator.Result:
    """Return the result of a study file, resuming its folder under `runs` if there is one."""
    folder = runs / name
    if folder.exists():
        return simulator.resume(folder)
    return simulator.batch(STUDIES / f"{name}.toml", out=folder, games=STUDY_FILES[name] if quick else None)


def write_tables(studies: dict[str, simulator.Result], worth: dict[str, pd.DataFrame], folder: Path) -> None:
    """Write the results as CSV files in a new folder."""

    def write(name: str, frames: dict[str, pd.DataFrame]) -> None:
        if frames:
            table = pd.concat(frames, names=["experiment", None]).reset_index(level=0)
            table = table.drop(columns="spec", errors="ignore")
            table.to_csv(folder / f"{name}.csv", index=False, float_format="%.6g")

    folder.mkdir()
    for name, study in studies.items():
        results = {experiment: study[experiment] for experiment in study}
        write(name, {key: result.table for key, result in results.items()})
        for table_name in ("seats", "matchups", "measures", "events", "levers"):
            write(
                f"{name}-{table_name}",
                {key: each.tables[table_name] for key, each in results.items() if table_name in each.tables},
            )
    write("card-worth", worth)


def write_text_and_plots(
    studies: dict[str, simulator.Result], worth: dict[str, pd.DataFrame], out: Path, quick: bool
) -> None:
    """Render the study's template and its plots. Unless `quick`, exit if the results contradict one of its claims."""

    def image(name: str, drawn: Plot) -> str:
        drawn.savefig(out / "plots" / f"{name}.png", dpi=110)
        return f"![{drawn.heading[0]}](plots/{name}.png)"

    def plot(study: str, name: str) -> str:
        return image(f"{study}.{name}", cast(Plot, studies[study].plot(name)))

    def plot_cards(*labels: str) -> str:
        return image("card-worth", plot_card_worth({label: worth[f"deals-{label}"] for label in labels}))

    failed = []

    def claim(holds: bool, what: str) -> str:
        """Record a claim of the template's text if the results do not bear it out."""
        if not holds:
            failed.append(what)
        return ""

    (out / "plots").mkdir()
    pages = Environment(
        loader=FileSystemLoader(STUDIES), undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True
    )
    pages.globals |= {each.__name__: each for each in (*HELPERS, *Margins().helpers(), plot, plot_cards, claim)}
    documents = {
        name: {each["name"]: each for each in study.document["experiments"]} for name, study in studies.items()
    }
    cards = {name: table.set_index(["zone", "card"]).to_dict("index") for name, table in worth.items()}
    text = pages.get_template("README.md.jinja").render(
        documents, worth=cards, quick=quick, version=simulator.__version__
    )
    if failed and not quick:
        claims = "".join(f"  {what}\n" for what in dict.fromkeys(failed))
        sys.exit(f"The results no longer show that:\n{claims}Rewrite {STUDIES / 'README.md.jinja'}.")
    (out / "README.md").write_text(text, encoding="utf-8")


def publish(draft: Path, out: Path) -> None:
    """Copy the finished draft to `out`, leaving the other files there alone."""
    try:
        shutil.copytree(draft, out, dirs_exist_ok=True)
    except OSError as error:
        sys.exit(f"Cannot write {out}: {error}")


def main() -> None:
    """Play the study, and write its results."""
    parser = argparse.ArgumentParser(prog="scripts/study", description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a few games only, to try it out; needs --out")
    parser.add_argument("--out", type=Path, help="default: results/")
    parser.add_argument("--runs", type=Path, help="keep the runs' folders here, and resume or reuse those there")
    arguments = parser.parse_args()
    if arguments.quick and not arguments.out:
        parser.error("--quick needs --out, so that it does not replace the real study")
    with tempfile.TemporaryDirectory() as scratch:
        draft, runs = Path(scratch, "draft"), arguments.runs or Path(scratch, "runs")
        studies = {name: play(name, runs, arguments.quick) for name in STUDY_FILES}
        with_deals = (name for name in studies["cards"] if name.startswith("deals-"))
        worth = {name: card_worth(studies["cards"][name].game_rows()) for name in with_deals}
        draft.mkdir()
        write_tables(studies, worth, draft / "tables")
        write_text_and_plots(studies, worth, draft, arguments.quick)
        publish(draft, arguments.out or RESULTS)
    print((arguments.out or RESULTS) / "README.md")


if __name__ == "__main__":
    main()
