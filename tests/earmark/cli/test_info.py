import os
import subprocess
import sys
from importlib.metadata import version

from tagger_core.models.spec import read_spec


def info(*arguments, **variables):
    command = [sys.executable, "-m", "earmark", "info", *arguments]
    lines = subprocess.check_output(command, env=os.environ | variables, text=True).splitlines()
    return dict(line.split(maxsplit=1) for line in lines)


def test_info_gives_versions_device_and_paths_and_makes_no_file(tmp_path, home):
    facts = info("--library", tmp_path / "mine.db", "--device", "cpu")
    assert facts["Earmark"] == version("earmark")
    assert f"mutagen {version('mutagen')}," in facts["Packages"]
    assert read_spec().id in facts["Model"]
    assert facts["Device"].startswith("CPU")
    assert facts["Library"] == f"{tmp_path / 'mine.db'} (not made yet)"
    assert facts["Log"].endswith("earmark.log")
    assert not list(home.rglob("earmark*"))


def test_info_names_what_is_broken_and_shows_the_rest(tmp_path):
    (tmp_path / "torch.py").write_text("raise OSError('libtorch is lost')")
    facts = info("--model", tmp_path, PYTHONPATH=str(tmp_path))
    assert facts["Device"] == "doesn't work: libtorch is lost"
    assert "not a model folder" in facts["Model"]
    assert facts["Earmark"] == version("earmark")
