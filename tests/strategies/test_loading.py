"""A user's file runs from the disk, or from the texts that a run has kept."""

import sys
from pathlib import Path

import pytest

from simulator.errors import BadInput
from simulator.inputs.files import UserFiles
from simulator.strategies.loading import run_file

TEXTS = {"ours/main.py": "from limits import MOST\n\nTWICE = 2 * MOST\n", "ours/limits.py": "MOST = 4\n"}


def test_a_file_and_its_helpers_run_again_from_their_texts(tmp_path):
    (tmp_path / "ours").mkdir()
    for name, text in TEXTS.items():
        (tmp_path / name).write_text(text)
    files = UserFiles(tmp_path)
    module, texts = run_file(Path("ours/main.py"), files)
    assert (module.TWICE, texts, files.texts) == (8, TEXTS, TEXTS)

    (tmp_path / "ours/limits.py").write_text("MOST = 5\n")
    for folder in (tmp_path, tmp_path / "gone"):
        assert run_file(Path("ours/main.py"), UserFiles(folder, dict(TEXTS), is_stored=True))[0].TWICE == 8
        assert "limits" not in sys.modules


def test_a_stored_run_never_reads_the_disk(tmp_path):
    (tmp_path / "main.py").write_text("")
    with pytest.raises(BadInput, match=r"does not hold the text of main\.py"):
        run_file(Path("main.py"), UserFiles(tmp_path, is_stored=True))
