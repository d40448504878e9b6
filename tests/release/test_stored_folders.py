"""What users stored with a release still loads, replays, resumes, plots and reports as it did then."""

import pytest

from tests.release import folders, plugins
from tests.release.recorded import RECORDS, each_of
from tests.released import printed

pytestmark = pytest.mark.slow


@each_of("folders")
def test_a_stored_folder_gives_what_it_gave(release, part, name, then):
    folders.unpack(release)
    assert folders.changes(name, then) == []


@each_of("plots")
def test_a_stored_folder_keeps_its_plots_and_its_report(release, part, name, then):
    folders.unpack(release)
    now = folders.plots_in(f"finished/{name}")
    assert then is None or set(now) >= set(then)


def test_plots_are_png_files_by_default():
    folders.unpack(min(RECORDS))
    assert {name[-4:] for name in printed("plot finished/tune")["files"]} == {".png"}


@pytest.mark.parametrize("name", ["two-meanings", "overflowing"])
def test_python_plays_other_games_than_version_1_1_stored(name):
    """Without this difference, those folders could not show that a stored run keeps its compiled meaning."""
    folders.unpack(release := min(RECORDS))
    then = RECORDS[release]["folders"][name]
    command = then["command"].replace("run", "replay", 1).partition(" --games")[0]
    stored = then["games"][f"finished/{name}"][f"finished/{name} --game 2"]
    assert printed(f"{command} --seed 1 --game 2 --no-jit")["length"] != stored["length"]


@pytest.mark.parametrize("release", RECORDS, ids=lambda release: release.name)
def test_plug_ins_play_as_they_did_and_their_folders_open(release):
    folders.unpack(release)
    assert plugins.changes(RECORDS[release]) == []
