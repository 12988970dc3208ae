import os
import shutil
import subprocess
import sysconfig

import pytest

pytestmark = pytest.mark.skipif(os.name == "nt" or not shutil.which("bash"), reason="needs bash")

SESSION = """
earmark --install-completion > /dev/null
source ~/.bashrc
for line in "$@"; do
    read -a COMP_WORDS <<< "$line"
    COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
    _earmark_completion earmark
    echo "${COMPREPLY[*]}"
done
"""


def test_bash_completes_commands_options_and_choices_and_leaves_paths_to_itself():
    expected = {
        "earmark pl": "playlist playlists",
        "earmark write --dr": "--dry-run",
        "earmark --device c": "cpu cuda",
        "earmark scan Mus": "",
    }
    environment = os.environ | {"PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])}
    found = subprocess.check_output(["bash", "-c", SESSION, "bash", *expected], env=environment, text=True)
    assert found.splitlines() == list(expected.values())
