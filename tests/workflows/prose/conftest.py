import json

import pytest

from tests.workflows.prose.story import DRAFT, EDITED, REPORT


@pytest.fixture
def data(home):
    return home / ".afterword" / "prose"


@pytest.fixture
def snapshots(data):
    return data / "learning" / "snapshots"


@pytest.fixture
def reviewed(afterword, project):
    """Write a piece and take it through both snapshots."""

    def write(name="post.md", text=DRAFT):
        path = project / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        for stage in ("post-review", "post-fixes"):
            done = afterword("prose", "snapshot", stage, path)
            assert done.code == 0, done.err
        return path

    return write


@pytest.fixture
def edited(reviewed):
    path = reviewed()
    path.write_text(EDITED, encoding="utf-8")
    return path


@pytest.fixture
def propose(afterword):
    """Prepare the evidence and hand in a report on it."""

    def run(report=REPORT, *file, flags=("--json",)):
        case = afterword("prose", "prepare", *file, "--json").json
        with open(case["draft"], "w", encoding="utf-8") as draft:
            json.dump(report, draft)
        return afterword("prose", "propose", case["case"], case["draft"], *flags)

    return run


@pytest.fixture
def decide(afterword):
    def run(proposed, *replies):
        selects = [part for reply in replies for part in ("--select", reply)]
        return afterword("apply", proposed.json["plan"], *selects)

    return run
