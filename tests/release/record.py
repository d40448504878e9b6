"""Records what a release offers, for the tests beside this file.

Make tests/data/release-X.Y/programs, with strategy files and plug-ins written against that release. Then, in a folder
that holds only a link to `tests`, and with a checkout of that release on PYTHONPATH:

    python -m tests.release.record tests/data/release-X.Y

It writes record.json and stored.zip there, which are never edited afterwards.
"""

import inspect
import json
import os
import re
import shutil
import signal
import sys
import tempfile
import zipfile
import zlib
from pathlib import Path

import simulator
from simulator.commands import COMMAND_NAMES
from simulator.commands.common.command import find_command
from tests import released
from tests.release import folders, interface, plugins, seeds
from tests.released import cardsim, fields, printed

ATTEMPTS = 12


def tables_done(folder):
    """Return the tables that a stopped run has finished, and a half more if it is in the middle of the next."""
    if (folder / "result.json").exists():
        return float("inf")
    if not (folder / "checkpoint.json").exists():
        return -1
    checkpoint = folders.stored_checkpoint(folder)
    if checkpoint["command"] == "batch":
        return tables_done(folder / "second")
    progress = checkpoint["progress"]
    if checkpoint["command"] == "train":
        return len(progress.get("curve", [])) + 0.5
    return progress.get("finished_jobs", 0) + any(job["deals"] for job in progress.get("under_way", [])) / 2


def interrupted(command, after):
    """Run a command, and press Ctrl-C after so many calls of Python functions. Return the number that it made."""
    calls = 0

    def count(frame, event, argument):
        nonlocal calls
        calls += 1
        if calls == after:
            signal.raise_signal(signal.SIGINT)

    sys.settrace(count)
    try:
        cardsim(command)
    finally:
        sys.settrace(None)
    return calls


def store_stopped(command, folder, tables):
    """Run a command, and press Ctrl-C in the middle of a table. The moment is found by bisection."""
    command = f"{folders.in_full(command)} --out {folder}"
    if command.startswith("play"):
        assert cardsim(command, "\n\n\nquit\n")[0] == 0
        return
    command += " --chunk-size 1" * (not command.startswith("train"))
    early, late = 0, interrupted(command, None)
    for _ in range(ATTEMPTS):
        shutil.rmtree(folder, ignore_errors=True)
        interrupted(command, middle := (early + late) // 2)
        if (done := tables_done(Path(folder))) == tables + 0.5:
            return
        early, late = (middle, late) if done <= tables else (early, middle)
    raise AssertionError(f"{command} could not be stopped in time. Give it more games.")


def store(experiments):
    """Store each experiment's folders, and return what the release makes of them."""
    found = {}
    for name, (command, stops, fresh) in experiments.items():
        print(name, file=sys.stderr)
        printed(f"{folders.in_full(command)} --out finished/{name}", folders.ENTER)
        kept = [f"finished/{name}", *(f"stopped/{name}-{tables}" for tables in stops)]
        for tables, folder in zip(stops, kept[1:], strict=True):
            store_stopped(command, folder, tables)
        games = {folder: folders.games_in(folder, command.split()[0]) for folder in kept}
        found[name] = {"command": command, "fresh": fresh, "games": games}
    return found


def as_if_moved(file):
    """Return a file's bytes with a folder that exists nowhere in place of the current one."""
    content, here = file.read_bytes(), str(Path.cwd()).encode()
    if here not in content:
        return content
    document = json.loads(content.replace(here, b"/moved"))
    if document.pop("checksum", None) is not None:
        document["checksum"] = zlib.crc32(json.dumps(document).encode())
    return json.dumps(document, indent=2).encode()


def archive(path):
    with zipfile.ZipFile(path, "w") as stored:
        for file in sorted([*Path("finished").rglob("*"), *Path("stopped").rglob("*")]):
            if file.is_file():
                stored.writestr(zipfile.ZipInfo(file.as_posix()), as_if_moved(file), zipfile.ZIP_DEFLATED, 9)


def names_in_use():
    """Return the names that the release's manual sets as code, or that its examples and the programs here use."""
    root = Path(simulator.__file__).parents[1]
    pages = [page for page in root.glob("docs/*/*.md") if page.stem not in ("architecture", "add-a-command")]
    manual = "".join(page.read_text(encoding="utf-8") for page in pages).split("```")
    programs = [path.read_text(encoding="utf-8") for path in [*root.glob("examples/**/*.py"), *Path().rglob("*.py")]]
    spans = " ".join(re.findall(r"`(.+?)`", "".join(manual[::2])))
    uses = re.findall(r"(?<=\.)\w+|(?<=def )\w+|\w+(?= ?=[^=])", "".join(manual[1::2] + programs))
    return {*re.findall(r"(?<![@\w])\w+", spans), *uses}


def names():
    """Return the parts `names` and `handed_out`. A member that no user was shown is plumbing, and is left out."""
    in_use = names_in_use()

    def shown(owner, members):
        is_all_shown = re.search(r"View$|\.rules$|\.coaching\.|\.built_in$", owner)
        return {name: takes for name, takes in members.items() if is_all_shown or name in in_use}

    found = {path: interface.describe(path) for path in [*interface.exported(), *interface.ELSEWHERE]}
    for path, described in found.items():
        if "members" in described:
            described["members"] = shown(path, described["members"])
    return {
        "names": found,
        "handed_out": {each: shown(each, interface.members_of(each)) for each in interface.HANDED_OUT},
    }


def keywords(name):
    """Return a command's keyword-only options and their aliases, or what another function takes through `**`."""
    if name not in COMMAND_NAMES:
        return interface.keywords(name)
    parameters = inspect.signature(getattr(simulator, name)).parameters.values()
    aliases = [each.alias for each in find_command(name).options_class.declared().values() if each.alias]
    return [each.name for each in parameters if each.kind == each.KEYWORD_ONLY] + aliases


def record(release):
    shutil.copytree(release / "programs", ".", dirs_exist_ok=True)
    found = names() | {"folders": store(folders.EXPERIMENTS)}
    found |= {
        "settings": {path: interface.settings(path) for path in interface.SETTINGS},
        "keywords": {name: keywords(name) for name in interface.CALLS},
        "defaults": {command: interface.defaults(command) for command in interface.BARE},
        "commands": released.command_line(),
        "catalogue": {game: released.catalogue(game) for game in released.GAMES},
        "views": {table: released.view_values(*table.split()) for table in seeds.TABLES},
    }
    found |= {part: {name: seeds.PARTS[part](name) for name in names} for part, names in seeds.entries().items()}
    plugins.install()
    found |= {"plugin_folders": store(folders.PLUGIN_EXPERIMENTS), "plugin": plugins.offers()}
    archive(release / "stored.zip")  # what follows changes the folders
    found["documents"] = {command: sorted(fields(printed(command))) for command in interface.DOCUMENTS}
    found["results"] = {name: interface.result_of(name, taken) for name, taken in found["keywords"].items()}
    found["plots"] = {name: folders.plots_in(f"finished/{name}") for name in folders.REPORTED}
    (release / "record.json").write_text(released.as_text(found))


if __name__ == "__main__":
    target = Path(sys.argv[1]).absolute()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        record(target)
