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
from simulator.learning.weights import TENSOR_NAMES, Quantised, are_valid

FORMAT = 1
MAX_BYTES = 16 * 2**20

_FIELDS = {"game": str, "features": int, "table": dict, "by": str, "games": int}
_TABLE_FIELDS = {"players": int, "decks": int, "rules": dict}


@dataclass(frozen=True)
class Model:
    """A trained network, and what it was trained for.

    Attributes:
        game: The game's name.
        features: The version of the game's features.
        table: The `players`, `decks` and `rules` of its training.
        by: `win` if it seeks the win, or `loss` if it avoids the loss.
        games: The number of games of its training.
        weights: Its integer tensors, by name.
    """

    game: str
    features: int
    table: Mapping[str, Any]
    by: str
    games: int
    weights: Quantised

    @property
    def digest(self) -> str:
        """A digest of all that decides its moves."""
        return digest_of(self.by, [self.weights[name].tobytes() for name in TENSOR_NAMES])

    def to_bytes(self) -> bytes:
        """Return the content of its model file."""
        about = json.dumps({"format": FORMAT} | {name: getattr(self, name) for name in _FIELDS})
        arrays: dict[str, Any] = {"about": np.array(about), **self.weights}
        file = io.BytesIO()
        np.savez_compressed(file, **arrays)
        return file.getvalue()


def read_model(path: Path, game: str, rows_by_version: Mapping[int, int]) -> Model:
    """Return the model in a file, or raise BadInput unless it fits this game and a version of its features."""
    arrays = _read_arrays(path)
    try:
        about = json.loads(arrays["about"].item())
        is_newer = about["format"] > FORMAT
    except (KeyError, ValueError, TypeError, RecursionError):
        raise _damaged(path) from None
    if is_newer:
        raise BadInput(f"{path.name} has model format {about['format']}, and this cardsim reads {FORMAT}. Upgrade it.")
    if about["format"] != FORMAT or not (_has_fields(about, _FIELDS) and _has_fields(about["table"], _TABLE_FIELDS)):
        raise _damaged(path)
    if not all(isinstance(value, str | int | float) for value in about["table"]["rules"].values()):
        raise _damaged(path)
    if about["game"] != game:
        raise BadInput(f"{path.name} is a model for {about['game']}, not for {game}.")
    version, latest = about["features"], max(rows_by_version)
    if version not in rows_by_version:
        remedy = "Upgrade cardsim" if version > latest else "Train it again"
        raise BadInput(f"{path.name} reads version {version} of {game}'s features, not {latest}. {remedy}.")
    if about["by"] not in ("win", "loss") or not are_valid(arrays, rows_by_version[version]):
        raise _damaged(path)
    return Model(**{name: about[name] for name in _FIELDS}, weights={name: arrays[name] for name in TENSOR_NAMES})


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
    except Exception:  # a broken archive raises many types of exception
        raise _damaged(path) from None


def _check_size(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise BadInput(f"{path.name} is too large for a model: it holds {size:,} bytes, and {MAX_BYTES:,} are allowed.")


def _has_fields(fields: Mapping[str, Any], expected: Mapping[str, type]) -> bool:
    return all(type(fields.get(name)) is field_type for name, field_type in expected.items())


def _damaged(path: Path) -> BadInput:
    return BadInput(f"{path.name} is damaged, or is not a model from `cardsim train`.")
