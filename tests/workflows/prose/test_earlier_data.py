import json

import pytest

from learning.workflows.prose.accumulator import Instance, PatternSeen, read_accumulator, update
from tests.workflows.prose.story import ASIDE, DRAFT, EDITED, files_in, report

ENTRY = {
    "piece": "post",
    "timestamp": "2026-04-10-1430",
    "register": "blog",
    "postReview": "post-2026-04-10-1430-post-review.md",
    "reviewFindings": "post-2026-04-10-1430-review-findings.md",
    "brief": "post-brief.md",
}


def earlier(folder, voice, pattern):
    sighting = PatternSeen(pattern, "registers/blog.md", "cut", [Instance("a", "b", "c")])
    files = {
        "registers/blog.md": voice,
        "registers/register-template.md": "Blank.",
        "learning/accumulator.md": update("", [sighting]).replace(": 5", ": 9")
        + "\n## Guidance\n\nKeep me.\n",
        "learning/snapshots/manifest.json": json.dumps({"snapshots": [ENTRY]}),
        f"learning/snapshots/{ENTRY['postReview']}": DRAFT,
        f"learning/snapshots/{ENTRY['reviewFindings']}": "Row 1 (hedge): rejected\nOther talk.\n",
        "learning/snapshots/post-brief.md": "The brief.",
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


@pytest.fixture
def config(home):
    earlier(home / ".claude/data/copydesk", "Newer voice.", "Newer habit")
    earlier(home / ".claude/plugins/cache/local/prose-craft/2.0.0", "Older voice.", "Older habit")
    return home / ".claude"


def test_everything_is_copied_and_the_originals_stay(afterword, config, data, snapshots):
    originals = files_in(config)
    assert "Imported 2 registers, 2 observations, 1 snapshot set" in afterword("prose", "import").out
    assert files_in(config) == originals

    voices = {path.name: path.read_text() for path in (data / "registers").iterdir()}
    assert voices == {"blog.md": "Newer voice.", "blog-2.md": "Older voice."}
    text = (data / "learning" / "accumulator.md").read_text()
    accumulator = read_accumulator(text)
    assert [o.name for o in accumulator.observations] == ["Newer habit", "Older habit"]
    assert accumulator.threshold == 9 and text.endswith("Keep me.\n")
    assert json.loads((snapshots / "manifest.json").read_text()) == {"snapshots": [ENTRY]}

    afterword("undo")
    assert files_in(data) == {}


def test_an_imported_piece_is_learned_from_and_does_not_come_back(afterword, config, project, data, propose):
    afterword("prose", "import")
    assert "Give its path" in afterword("prose", "prepare").err
    (project / "post.md").write_text(EDITED)
    assert propose(report(hold=[{**ASIDE, "target": "registers/blog.md"}]), "post.md").code == 0
    assert (data / "learning" / "decisions.md").read_text().endswith("\n- Row 1 (hedge): rejected\n")

    before = files_in(data)
    assert "Nothing new" in afterword("prose", "import").out
    assert files_in(data) == before


@pytest.mark.parametrize("folders", [[], ["nowhere"]])
def test_no_data_is_said_plainly(afterword, folders):
    assert "no prose-craft data" in afterword("prose", "import", *folders).err
