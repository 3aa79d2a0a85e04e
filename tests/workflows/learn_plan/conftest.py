import json
from pathlib import Path

import pytest

from tests.workflows.learn_plan.landed import DOC, REPORTS, merge, start_branch


@pytest.fixture
def branch(project):
    start_branch(project)
    return project


@pytest.fixture
def merged(branch):
    merge(branch)
    return branch


@pytest.fixture
def evidence(afterword):
    """The manifest, with its sources also under their categories."""

    def run(*arguments):
        manifest = afterword("evidence", *arguments, "--json").json
        return {**manifest, **{source["category"]: source for source in manifest["sources"]}}

    return run


@pytest.fixture
def bundle(merged, evidence):
    return Path(evidence()["bundle_dir"]).name


@pytest.fixture
def reconcile(afterword, bundle, home):
    def run(reports, *flags):
        for name, text in reports.items():
            (home / f"{name}.json").write_bytes(text if isinstance(text, bytes) else text.encode())
        return afterword("reconcile", bundle, *(home / f"{name}.json" for name in reports), *flags)

    return run


@pytest.fixture
def decide(afterword, bundle, reconcile, home):
    def run(*flags, reports=REPORTS, **fields):
        reconcile(reports)
        draft = {"bundle": bundle, "decision": "NEW_DOC", "rationale": "Seen twice.", "docs": [DOC], **fields}
        (home / "draft.json").write_text(json.dumps(draft))
        return afterword("decide", home / "draft.json", *flags)

    return run
