"""What commands print, held against the files in tests/data/snapshots.

After a change that is meant, write them again and read the diff: UPDATE_SNAPSHOTS=1 scripts/test -k snapshot
"""

import os

from tests.helpers import DATA


def check(name, printed):
    path, text = DATA / "snapshots" / f"{name}.txt", "".join(f"{line.rstrip()}\n" for line in printed.splitlines())
    if os.environ.get("UPDATE_SNAPSHOTS"):
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8")
    assert text == path.read_text(encoding="utf-8"), "If this is meant: UPDATE_SNAPSHOTS=1 scripts/test -k snapshot"
