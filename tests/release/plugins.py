"""What a release's frozen plug-in gives. It runs in a process of its own, since a game cannot be unregistered."""

import json
import os
import subprocess
import sys
from pathlib import Path

import simulator
from tests.release import folders, seeds
from tests.release.comparing import differences
from tests.released import catalogue, fields, printed

TABLE = {"players": 3, "preset": "single"}


def install():
    """Declare the plug-ins under plugins/ by their entry points, as pip would."""
    Path("plugins/eights-1.dist-info").mkdir()
    Path("plugins/eights-1.dist-info/METADATA").write_text("Name: eights\nVersion: 1\n")
    Path("plugins/eights-1.dist-info/entry_points.txt").write_text(
        "[cardsim.games]\neights = crazy_eights\nhighcard = high_card\n"
    )
    sys.path.insert(0, str(Path("plugins").absolute()))


def offers():
    review = printed("review eights --games 1 --guesses 2 --seed 1 --workers 1")
    return {
        "catalogue": catalogue("eights")["strategies"],
        "totals": seeds.totals("run eights -s thrifty -s random --players 3 --preset single --games 200"),
        "story": seeds.replayed("eights --seed 1 --game 2"),
        "stepped": seeds.stepped("eights", TABLE, "thrifty"),
        "environment": seeds.environment("eights", TABLE, "thrifty"),
        "vector_environment": seeds.vector_environment("eights", TABLE, "win"),
        "checked": simulator.check_game("eights", deals=1, **TABLE) > 0,
        "reviewed": ".mean_cost:number" in fields(review),
        "template": printed("new eights fresh_eights.py")["files"],
    }


def changes(record):
    """Return all that today's code does differently with the plug-in, in a folder where the release is unpacked."""
    path = os.pathsep.join([str(Path(__file__).parents[2]), *sys.path])
    done = subprocess.run(
        [sys.executable, "-m", "tests.release.plugins", "changes.json"],
        input=json.dumps(record),
        env=os.environ | {"PYTHONPATH": path},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(Path("changes.json").read_text())


if __name__ == "__main__":
    record = json.load(sys.stdin)
    install()
    found = differences(record["plugin"], offers())
    found += [line for name, then in record["plugin_folders"].items() for line in folders.changes(name, then)]
    Path(sys.argv[1]).write_text(json.dumps(found))
