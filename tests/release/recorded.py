"""The records of the releases from 1.1 on. More may be offered later, but a record is never edited."""

import json

import pytest

from tests.released import DATA

RECORDS = {path.parent: json.loads(path.read_text()) for path in sorted(DATA.glob("release-*/record.json"))}
assert RECORDS


def each_of(*parts):
    """Parametrize a test with `release`, `part`, `name` and `then`, for each entry in these parts of every record."""
    entries = [
        pytest.param(release, part, name, then, id=f"{release.name.removeprefix('release-')} {part} {name}")
        for release, record in RECORDS.items()
        for part in parts
        for name, then in record[part].items()
    ]
    return pytest.mark.parametrize(("release", "part", "name", "then"), entries)
