"""A key is a name with a row, in keys.py, and a meaning, which mypy asks for in one other file."""

import re
import subprocess
import sys
from pathlib import Path
from typing import get_args

import pytest

from learning.guards import keys
from tests.support.plugin import REPO

PARTS = {
    "Trigger": (keys.TRIGGERS, "triggers.py"),
    "Circumstance": (keys.CIRCUMSTANCES, "triggers.py"),
    "Exemption": (keys.EXEMPTIONS, "triggers.py"),
    "Precedent": (keys.PRECEDENTS, "observing.py"),
    "Need": (keys.NEEDS, "observing.py"),
}


@pytest.mark.parametrize("part", PARTS)
def test_each_name_has_a_row(part):
    assert set(get_args(getattr(keys, part))) == set(PARTS[part][0])


def test_mypy_names_the_one_file_in_which_a_new_key_has_no_meaning(tmp_path):
    source = Path(keys.__file__).read_text("utf-8")
    for part in PARTS:
        source = source.replace(f"\n{part} = Literal[", f'\n{part} = Literal["new {part}", ')
    (tmp_path / "keys.py").write_text(source, "utf-8")
    command = [sys.executable, "-m", "mypy", "--cache-dir", tmp_path, "--shadow-file"]
    command += [Path("learning/guards/keys.py"), tmp_path / "keys.py", "learning/guards/engine.py"]
    said = subprocess.run(command, cwd=REPO, capture_output=True, text=True, check=False).stdout
    missed = re.findall(r"(\w+\.py):\d+: error: .*'new (\w+)'", said)
    assert set(missed) == {(file, part) for part, (_, file) in PARTS.items()}
