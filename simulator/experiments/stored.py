"""Making a plan again from what a folder holds, and refusing if it would not play the same games."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from simulator.errors import BadInput, located
from simulator.experiments.plan import Plan, make_plan
from simulator.experiments.request import Request, Sources
from simulator.games.game import Game
from simulator.games.registry import find_game
from simulator.games.specs import file_of, read_spec
from simulator.inputs.files import path_of
from simulator.storage.disk import damaged, read_document, write_json
from simulator.storage.folder import ORIGIN, RunFolder
from simulator.usercode.strategy import Strategy
from simulator.version import FORMAT


def local_facts(plan: Plan) -> dict[str, Any]:
    """What is needed to play again but changes no result. It stays out of that, which then holds no local path."""
    return {"keep_games": plan.method.keep_games, "no_jit": plan.method.no_jit, "folder": str(plan.sources.folder)}


def remember_origin(folder: RunFolder, plan: Plan) -> None:
    """The checkpoint goes when the run finishes, but a replay still has to find users' strategies."""
    if not all(entrant.is_built_in for entrant in plan.entrants):
        write_json(folder.path / ORIGIN, {"format": FORMAT, "command": "origin", **local_facts(plan)})


def stored_plan(header: dict[str, Any], folder: RunFolder, objects: Sequence[Strategy], no_jit: bool = False) -> Plan:
    """The plan behind a checkpoint or a result. `objects` stand in for strategies that came from no file."""
    local = header.get("local") or (read_document(folder.path / ORIGIN) if (folder.path / ORIGIN).exists() else {})
    try:
        setup = header["setup"] | {"keep_games": local.get("keep_games"), "no_jit": no_jit or local.get("no_jit")}
        options = {each.name: setup[each.name] for each in fields(Request) if each.name in setup}
        request = Request(header["command"], header["game"], **options)
        engine, digests = header["engine"], dict(header["sources"]["strategies"])
        origin, presets = _origin(local, digests), dict(header["sources"]["presets"])
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise damaged(folder.path, error) from None
    game = find_game(request.game)
    if engine != game.engine:
        raise BadInput(
            f"{folder.path} was played by version {engine} of the {game.name} engine, and this is version "
            f"{game.engine}, whose games differ. Use cardsim {header.get('version')}, or start a new run."
        )
    sources = Sources(origin, _by_stored_name(game, objects, digests), presets)
    with located(f"{folder.path} cannot be played again"):
        plan = make_plan(request, sources)
    for name, digest in plan.header["sources"]["strategies"].items():
        if digest != digests.get(name):
            raise BadInput(
                f"The source of the strategy {name} has changed since {folder.path} was played, so its games would "
                "differ. Put it back as it was, or start a new run."
            )
    return plan


def _by_stored_name(game: Game, objects: Sequence[Strategy], digests: Mapping[str, str]) -> dict[str, Strategy]:
    """Objects are known again by their source. One that has only the name is taken, and then found to have changed."""
    by_source = {read_spec(game, each, Path()).source_digest: each for each in objects}
    by_name = {each.name: each for each in objects}
    found = {}
    for name, digest in digests.items():
        if digest in by_source:
            found[name] = by_source[digest]
        elif not file_of(name) and not game.strategy(name):
            if name not in by_name:
                raise BadInput(
                    f"{name} was a Python object. Call this from Python, and pass it as strategies=[{name}]."
                )
            found[name] = by_name[name]
    return found


def _origin(local: dict[str, Any], names: Iterable[str]) -> Path:
    """The folder that files were relative to, or the current one if they have been moved here."""
    origin = Path(local.get("folder", "."))
    files = filter(None, map(file_of, names))
    return origin if all((origin / path_of(file)).exists() for file in files) else Path.cwd()
