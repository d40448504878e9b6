"""The folders that a release stored, and what today's code must still make of them.

Each command is run among the release's `programs`. Its folder is kept as finished/NAME, and as stopped/NAME-N after a
Ctrl-C that came in the middle of table N + 1.
"""

import json
import shutil
import zipfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

import simulator
from tests.release import seeds
from tests.release.comparing import differences, lost_fields
from tests.released import fields, printed

ENTER = "\n" * 500
# The figures of a look back at a person's moves are not promised.
REVIEWED = ("decisions", "mean_cost", "mean_cost_low", "mean_cost_high", "mistakes", "worst", "against", "afterwards")
# Training rounds its floats differently on another kind of processor, which moves the weights a little.
LEAST_CORRELATION = 0.98


class Experiment(NamedTuple):
    """`fresh` says what the command must still give when it is run anew: its "figures", its "fields", or None."""

    command: str
    stops: tuple[int, ...] = (0,)
    fresh: str | None = "figures"


EXPERIMENTS = {
    "run": Experiment("run shiesta -s master -s veteran -s highest --preset classic --games 300 --keep-games --events"),
    "compare": Experiment(
        "compare abroasta -s master -s veteran -s highest:eye=0.5 --players 3 --rule target=30 --games 240 --matchups "
        "--events --keep-games",
        (0, 2),
    ),
    "decided": Experiment(
        "compare shiesta -s saver -s tactician --preset table.toml --by loss --until-decided --margin 0.02 --games 20k"
    ),
    "sweep": Experiment(
        "sweep shiesta -s saver -s priority --players 3,9 --decks 1 --vary equal=true,false --games 200 --events "
        "--keep-games",
        (1,),
    ),
    "precise": Experiment("sweep shiesta -s saver -s lowest --compare --decks 1,2 --precision 0.05 --games 8k", (1,)),
    "effect": Experiment("effect abroasta --expert tactician --decks 1,2 --rule target=30 --games 200", (2,)),
    # Version 1.1 let master change its network between the cells, which a new command does not.
    "effect-master": Experiment(
        "effect shiesta --players 3 --vary burn_on_low=false,true --games 300", (1, 3), "fields"
    ),
    "batch": Experiment("batch study.toml", (1,)),
    "tune": Experiment("tune shiesta tactician --players 3 --games 2000", (), "fields"),  # a stopped one stores nothing
    "train": Experiment("train shiesta --players 3 --against saver --games 2000", (), "fields"),
    "train-abroasta": Experiment("train abroasta --rule target=30 --against lowest --by loss --games 200", (), None),
    "model": Experiment("run shiesta -s finished/train/model.npz -s saver --players 3 --games 200"),
    "model-abroasta": Experiment("run abroasta -s finished/train-abroasta/model.npz -s lowest --games 20", ()),
    "play": Experiment(
        "play shiesta -s saver --players 2 --rule hand_size=2 --rule table_size=1 --rule without=4+5+6+8+9+J+Q",
        fresh=None,
    ),
    "compiled": Experiment(
        "run shiesta -s watcher.py:caution=2 -s searcher.py --preset karma --players 3 --games 200 --strict"
    ),
    "compiled-abroasta": Experiment("run abroasta -s slapper.py:slapper:bold=false -s lowest --games 20 --strict", ()),
    "dataclass": Experiment("run shiesta -s weighed.py -s saver --games 300 --strict"),
    "plain": Experiment("run shiesta -s cached.py -s bot.py:patience=4 -s saver --games 30"),
    "no-jit": Experiment("run shiesta -s policy.py -s weighed.py -s saver --rule max_turns=90 --games 8 --no-jit", ()),
    # A new run of these gives Python's meaning. A stored one keeps the meaning that it was played with.
    "overflowing": Experiment(
        "run shiesta -s overflowing.py -s master --players 3 --preset karma --games 99", fresh=None
    ),
    "two-meanings": Experiment(
        "run shiesta -s two_meanings.py -s master --players 3 --preset karma --games 99", fresh=None
    ),
}
PLUGIN_EXPERIMENTS = {
    "eights": Experiment("compare eights -s thrifty:length=2 -s eights_searcher.py --players 3 --games 600 --events"),
    "eights-train": Experiment("train eights --players 2 --against random --games 12k", (4,), None),
    "eights-model": Experiment("run eights -s finished/eights-train/model.npz -s random --games 200", ()),
    "high-card": Experiment("run highcard -s picky:limit=4 -s content --players 3 --rule rounds=7 --games 200"),
}
# One folder of each command is enough for the plots and the report, which take long to draw.
REPORTED = ("run", "compare", "sweep", "effect-master", "batch", "tune", "train", "play")


def unpack(release, into="."):
    """Put a release's programs and stored folders into a folder."""
    shutil.copytree(release / "programs", into, dirs_exist_ok=True)
    with zipfile.ZipFile(release / "stored.zip") as archive:
        archive.extractall(into)


def in_full(command):
    return f"{command} --seed 1 --workers 1"


def stored_result(folder):
    return json.loads(Path(folder, "result.json").read_text(encoding="utf-8"))


def runs_in(folder):
    """Return the folder, or for a batch the subfolders of those experiments that have begun."""
    marks = (mark for name in ("result.json", "checkpoint.json") for mark in Path(folder).glob(f"*/{name}"))
    return sorted({mark.parent.as_posix() for mark in marks}) or [folder]


def games_in(folder, command):
    """Return what `replay` and `find` give for a folder's games."""
    if command in ("tune", "train"):
        return {}
    if command == "play":
        return {folder: seeds.replayed(folder)}
    found = {}
    for each in runs_in(folder):
        if "precise-" not in each:  # `find` refuses a stopped sweep whose cells stop early
            longest = simulator.find(each, longest=2, workers=1, quiet=True).document["found"]
            found[f"find {each}"] = [{key: game[key] for key in game if key != "replay"} for game in longest]
        for game in ("--game 1", "--game 2", *["--game 3 --cell 2"] * (command in ("sweep", "effect"))):
            found[f"{each} {game}"] = seeds.replayed(f"{each} {game}")
    return found


def plots_in(folder):
    """Write the report of a finished folder, and return the names of its plots, or None if it can have none."""
    try:
        pages = simulator.load(folder).report()
    except simulator.BadInput:
        return None
    assert {"report.html", "report.md"} <= {page.name for page in pages if page.stat().st_size}
    return sorted(path.stem for path in Path(folder, "plots").iterdir() if path.stat().st_size)


def rows(frame):
    return json.loads(frame.to_json(orient="records", double_precision=15))


def changes_on_loading(folder):
    """Return how `load` departs from a finished folder's document and CSV files."""
    result = simulator.load(folder)
    found = differences(stored_result(folder), result.document, free={"saved", "model"})
    fields_shown = [key for key in stored_result(folder) if key not in result.tables]
    found += [f"result.{key} departs" for key in fields_shown if getattr(result, key) != result.document[key]]
    for path in Path(folder).glob("*.csv"):
        table = getattr(result, path.stem)
        found += [f"tables[{path.stem!r}] departs"] * (not table.equals(result.tables[path.stem]))
        texts = [column for column in table if not pd.api.types.is_numeric_dtype(table[column])]
        then = pd.read_csv(path)
        found += [f"{path.stem}.{column} is gone" for column in then if column not in table]
        numbers = [column for column in then if column in table and column not in texts]
        found += differences(rows(then[numbers]), rows(table[numbers]), path=path.stem)
    return found


def changes_in_files(finished, folder):
    """Return how a folder's tables and kept games depart from those of the release's finished one."""
    found = []
    for path in sorted([*Path(finished).rglob("*.csv"), *Path(finished).rglob("games")]):
        read, name = pd.read_csv if path.suffix else pd.read_parquet, path.relative_to(finished)
        found += differences(rows(read(path)), rows(read(folder / name)), path=str(name))
    return found


def changes_on_resuming(stopped, finished):
    """Resume a folder, and return how it departs from the finished one, which is what the release resumed it to."""
    then = stored_result(finished)
    curve = stored_checkpoint(stopped).get("progress", {}).get("curve")
    now = printed(f"resume {stopped} --workers 1", ENTER)
    if then["command"] == "play":
        return differences({key: then[key] for key in then if key not in REVIEWED}, now)
    if then["command"] == "train":
        weights = [np.load(Path(each, "model.npz"))["rows"].ravel() for each in (finished, stopped)]
        correlation = np.corrcoef(weights)[0, 1]
        found = [f"the weights' correlation is {correlation}"] * bool(not correlation > LEAST_CORRELATION)
        found += differences(curve, now["curve"][: len(curve)]) + lost_fields(fields(then), now)
        return found + differences({key: then[key] for key in then if key not in ("curve", "results")}, now)
    return differences(then, now) + changes_in_files(finished, Path(stopped))


def stored_checkpoint(folder):
    return json.loads(Path(folder, "checkpoint.json").read_text(encoding="utf-8"))


def changes_on_running(command, fresh, finished):
    """Run a stored folder's command anew, and return how it departs from what it gave then."""
    then, now = stored_result(finished), printed(f"{in_full(command)} --out fresh")
    lost = lost_fields([field for field in fields(then) if not field.startswith(".timing.plain_python[")], now)
    found = lost if fresh == "fields" else lost + differences(then, now) + changes_in_files(finished, Path("fresh"))
    shutil.rmtree("fresh")
    return found


def changes(name, then):
    """Return all that today's code does differently with the folders of one recorded experiment."""
    finished, command = f"finished/{name}", then["command"].split()[0]
    found = changes_on_loading(finished)
    for folder, games in then["games"].items():
        found += differences(games, games_in(folder, command), path=folder)
        if folder != finished:
            found += [f"{folder}, resumed: {line}" for line in changes_on_resuming(folder, finished)]
    if then["fresh"]:
        found += [f"run anew: {line}" for line in changes_on_running(then["command"], then["fresh"], finished)]
    return found
