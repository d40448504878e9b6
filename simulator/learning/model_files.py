"""A model file: NumPy's .npz, with a network's integer weights and a JSON text that says what they are for."""

import io
import json
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from simulator.errors import BadInput
from simulator.jit.cache import digest_of
from simulator.learning.weights import PART_NAMES, Integers, are_sound

FORMAT = 1
MOST_BYTES = 16 * 2**20

_FIELDS = {"game": str, "features": int, "table": dict, "by": str, "games": int}
_TABLE_FIELDS = {"players": int, "decks": int, "rules": dict}


@dataclass(frozen=True)
class Model:
    """`features` is the version of the game's features. `table` has the `players`, `decks` and `rules` trained for."""

    game: str
    features: int
    table: Mapping[str, Any]
    by: str
    games: int
    weights: Integers

    @property
    def digest(self) -> str:
        return digest_of(self.by, [self.weights[name].tobytes() for name in PART_NAMES])

    def to_bytes(self) -> bytes:
        about = json.dumps({"format": FORMAT} | {name: getattr(self, name) for name in _FIELDS})
        arrays: dict[str, Any] = {"about": np.array(about), **self.weights}
        file = io.BytesIO()
        np.savez_compressed(file, **arrays)
        return file.getvalue()


def read_model(path: Path, game: str, features: int, rows: int) -> Model:
    """The model in this file, which must be for this game and this version of its features, with so many rows."""
    arrays = _read_arrays(path)
    try:
        about = json.loads(arrays["about"].item())
        is_newer = about["format"] > FORMAT
    except (KeyError, ValueError, TypeError, RecursionError):
        raise _damaged(path) from None
    if is_newer:
        raise BadInput(f"{path.name} has model format {about['format']}, and this cardsim reads {FORMAT}. Upgrade it.")
    if about["format"] != FORMAT or not (_has(about, _FIELDS) and _has(about["table"], _TABLE_FIELDS)):
        raise _damaged(path)
    if not all(isinstance(value, str | int | float) for value in about["table"]["rules"].values()):
        raise _damaged(path)
    if about["game"] != game:
        raise BadInput(f"{path.name} is a model for {about['game']}, not for {game}.")
    if about["features"] != features:
        remedy = "Upgrade cardsim" if about["features"] > features else "Train it again"
        raise BadInput(f"{path.name} reads version {about['features']} of {game}'s features, not {features}. {remedy}.")
    if about["by"] not in ("win", "loss") or not (arrays.keys() >= set(PART_NAMES) and are_sound(arrays, rows)):
        raise _damaged(path)
    return Model(**{name: about[name] for name in _FIELDS}, weights={name: arrays[name] for name in PART_NAMES})


def _read_arrays(path: Path) -> dict[str, np.ndarray]:
    try:
        if not path.is_file():
            raise BadInput(f"There is no model file {path}. `cardsim train` makes one.")
        _check_size(path, path.stat().st_size)
        content = path.read_bytes()
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from None
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            _check_size(path, sum(member.file_size for member in archive.infolist()))
            return {
                name.removesuffix(".npy"): np.lib.format.read_array(io.BytesIO(archive.read(name)), allow_pickle=False)
                for name in archive.namelist()
            }
    except BadInput:
        raise
    except Exception:  # a broken archive raises many kinds
        raise _damaged(path) from None


def _check_size(path: Path, size: int) -> None:
    if size > MOST_BYTES:
        raise BadInput(
            f"{path.name} is too large for a model: it holds {size:,} bytes, and {MOST_BYTES:,} are allowed."
        )


def _has(fields: Mapping[str, Any], kinds: Mapping[str, type]) -> bool:
    return all(type(fields.get(name)) is kind for name, kind in kinds.items())


def _damaged(path: Path) -> BadInput:
    return BadInput(f"{path.name} is damaged, or is not a model from `cardsim train`.")
