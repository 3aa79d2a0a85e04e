"""What differs between Pythons is left alone, so that a new one, or PyPy, runs afterword as it is."""

import re

from tests.support.plugin import REPO

# Private modules change with each release, and PyPy's `gc` lacks most of CPython's functions.
_UNSTEADY = re.compile(r"^ *(?:import|from) (_(?!_future__)\w+|gc)\b", re.MULTILINE)


def test_nothing_imports_a_private_module_or_the_collector():
    sources = [*REPO.glob("learning/**/*.py"), *REPO.glob("hooks/*.py"), REPO / "scripts" / "bootstrap"]
    found = [(path.name, name) for path in sources for name in _UNSTEADY.findall(path.read_text("utf-8"))]
    assert found == []
