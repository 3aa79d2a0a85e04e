"""Files that are too large, too deep or full of aliases. A job that hangs is killed, and fails."""

import re
import resource
from pathlib import Path

import pytest

from tests.faults.jobs import COMMANDS, EVERYTHING
from tests.faults.scope import READ_A_PAGE_OR_RECORD
from tests.faults.user import assert_explained

DEEP = "[" * 50_000 + "]" * 50_000
LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 40))
YAML = {
    "deep": f"a: {DEEP}\n",
    "deep JSON": '{"a": ' + DEEP + "}\n",
    "aliases": LAUGHS,
    "its own alias": "a: &a [*a]\n",
}
FRONTMATTER = {**YAML, "invalid": "name: [unclosed\n\tx: 'y\n", "not a mapping": "- a\n- b\n"}
SETTINGS_OR_RECORD = re.compile(r"/(settings|manifest|[0-9a-f]{64})\.json$")


def make_huge(path):
    with open(path, "ab") as file:
        file.truncate(1 << 33)  # sparse, so it takes no room


@pytest.mark.parametrize("name", ["propose", "save", "prose_post_review", "seal"])
def test_a_draft_past_a_limit_is_refused(user, name):
    job = COMMANDS[name](user)
    (draft,) = [word for word in job if isinstance(word, Path) and word.parent.name == "drafts"]
    old = user.kept()
    for text in [*YAML.values(), " " * 2_000_000]:
        draft.write_text(text)
        done = user.run(job)
        assert_explained(done)
        assert re.search(rf"{draft.name}.*(nest|expands|larger)", done.err), done.err
    assert user.kept() == old


@pytest.mark.parametrize("name", READ_A_PAGE_OR_RECORD)
def test_no_page_or_settings_file_can_stall_or_crash_a_job(user, name):
    job = EVERYTHING[name](user)
    start = user.files()
    read = [path for path in user.run(job).reads if start.get(path) and "/changes/" not in path]
    pages = [Path(path) for path in read if path.endswith(".md")]
    settings = [Path(path) for path in read if SETTINGS_OR_RECORD.search(path)]
    assert pages or settings
    for kind, text in FRONTMATTER.items():
        print(kind)
        user.restore(start)
        for page in pages:
            page.write_bytes(f"---\n{text}---\n".encode() + start[str(page)])
        for path in settings if kind == "deep JSON" else ():
            path.write_text(text)
        assert_explained(user.run(job))

    user.restore(start)
    for path in (*pages, *settings):
        print("huge", path)
        make_huge(path)
        done = user.run(job, before=limit_memory)
        path.unlink(missing_ok=True)
        assert_explained(done)
        assert "MemoryError" not in "".join(log.read_text() for log in user.home.rglob("*faults.log"))
        user.restore(start)


def limit_memory():
    resource.setrlimit(resource.RLIMIT_DATA, (1 << 31, 1 << 31))
