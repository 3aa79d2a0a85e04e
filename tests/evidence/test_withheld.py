"""No evidence for the model quotes a file that it may not read, or a page that came with a clone."""

import json
from pathlib import Path

import pytest

from tests.hosts.test_access import PRIVATE, forbid, put
from tests.support.transcripts import Conversation
from tests.support.verdicts import Verdicts, finding
from tests.workflows.history.talks import mended, said
from tests.workflows.learn_plan.landed import REPORTS, commit, start_branch, work_on_it


def bundle_text(afterword):
    folder = Path(afterword("evidence", "--json").json["bundle_dir"])
    return "\n".join(path.read_text() for path in folder.rglob("*") if path.is_file())


@pytest.mark.parametrize("folder", ["docs/learned", ".claude/wiki"])
@pytest.mark.parametrize("page", ["# Jam\n\nBuy {}.\n", "---\nread_when: buying {}\n---\n# Jam\n\nText.\n"])
def test_a_cloned_page_is_named_and_not_quoted(afterword, project, folder, page):
    commit(project, "Pages", {f"{folder}/{name}.md": page.format(PRIVATE) for name in ("jam", "twin")})
    start_branch(project)
    put(project / folder / "own.md", "# Toast\n\nButter it first.\n")
    text = bundle_text(afterword)
    assert f"{folder}/jam.md" in text and "Butter it first." in text
    assert PRIVATE not in text


def test_a_bundle_leaves_out_a_withheld_doc_and_the_calls_that_showed_it(afterword, project):
    start_branch(project)
    notes = put(project / "vault/notes.md", f"# Notes\n\nBuy {PRIVATE}.\n")
    talk = work_on_it(project)
    talk.call("Read", {"file_path": str(notes)}, f"Buy {PRIVATE}.")
    talk.bash("cat vault/notes.md", f"Buy {PRIVATE}.")
    talk.edit(notes, "Buy jam.", f"Buy {PRIVATE}.")
    assert PRIVATE in bundle_text(afterword)
    forbid(project, "Read(./vault/**)")
    text = bundle_text(afterword)
    assert PRIVATE not in text
    assert "is kept from the model" in text and "899.1 is not 899" in text


@pytest.mark.parametrize(
    ("call", "output"),
    [
        ({"pattern": "Buy", "output_mode": "content"}, "vault/notes.md:3:{}"),
        ({"pattern": "Buy", "path": "vault/notes.md", "output_mode": "content"}, "3:{}"),
        ("grep -rn -A1 Notes .", "./vault/notes.md:1:# Notes\n./vault/notes.md-2-{}"),
        ("grep -rh Buy .", "{}"),
        ("grep Buy vault/notes.md", "{}"),
        ("cd vault && rg Buy", "notes.md:{}"),
        ("rg --heading -n Buy", "vault/notes.md\n3:{}"),
        ("git grep -h Buy", "{}"),
        ("git ls-files | xargs cat", "{}"),
        ("find . -name '*.md' -exec grep Buy {} +", "{}"),
        ("head */notes.md", "{}"),
        ("git diff", "diff --git a/vault/notes.md b/vault/notes.md\n+{}"),
        ("git show HEAD:vault/notes.md", "{}"),
        ("grep -r Buy .", "vault/deleted.md:{}"),
    ],
)
def test_a_bundle_leaves_out_what_a_search_showed_of_a_withheld_file(afterword, project, call, output):
    start_branch(project)
    put(project / "vault/notes.md", "# Notes\n")
    talk = work_on_it(project)
    output = output.format(f"Buy {PRIVATE}.")
    if isinstance(call, str):
        talk.bash(call, output)
    else:
        talk.call("Grep", call, output)
    assert PRIVATE in bundle_text(afterword)
    forbid(project, "Read(./vault/**)")
    assert PRIVATE not in bundle_text(afterword)


def test_a_bundle_keeps_what_a_search_showed_of_other_files(afterword, project):
    start_branch(project)
    put(project / ".env", "A=1\n")
    put(project / "src/jam.py", "")
    talk = work_on_it(project)
    talk.bash("grep -rn Buy .", f"./.env:1:Buy {PRIVATE}\n./src/jam.py:1:Buy plums")
    talk.bash("grep -rh Buy src", "Buy pears")
    talk.bash("pytest | grep FAILED", "FAILED test_figs")
    text = bundle_text(afterword)
    assert PRIVATE not in text
    assert "Buy plums" in text and "Buy pears" in text and "FAILED test_figs" in text


def test_a_withheld_report_is_not_merged(afterword, project):
    start_branch(project)
    bundle = afterword("evidence", "--json").json["bundle_dir"]
    reports = [put(project / f"vault/{angle}.json", text) for angle, text in REPORTS.items()]
    assert "Learning 1" in afterword("reconcile", bundle, *reports).out
    forbid(project, "Read(./vault/**)")
    assert "is kept from the model" in afterword("reconcile", bundle, *reports).err


def test_a_withheld_instruction_is_not_given_as_a_cause(afterword, project):
    put(project / "CLAUDE.md", f"Always put shim before a command, {PRIVATE}.\n")
    for _ in range(2):
        mended(project, "shim bun test", "error: unrecognized subcommand 'bun'", "bun test")
    assert PRIVATE in afterword("scan").out
    forbid(project, "Read(./CLAUDE.md)")
    assert PRIVATE not in afterword("scan").out + afterword("history").out


def test_the_model_cannot_name_a_withheld_transcript(afterword, project, monkeypatch):
    (project / "vault").mkdir()
    said(project, f"never buy {PRIVATE}", path=project / "vault/talk.jsonl")
    forbid(project, "Read(./vault/**)")
    assert PRIVATE in afterword("history", "vault").out  # the user, in a terminal
    Conversation(project).go_live(monkeypatch)
    for command in ("history", "scan"):
        result = afterword(command, "vault")
        assert PRIVATE not in result.out and "is kept from the model" in result.err


def test_a_withheld_verdict_is_rejected(afterword, project):
    Verdicts(project).add("FAIL", finding(f"There is {PRIVATE} on the keyboard"))
    assert PRIVATE in afterword("verdicts").out
    forbid(project, "Read(./.agents/**)")
    report = afterword("verdicts", "--json").json
    assert PRIVATE not in json.dumps(report)
    assert "is kept from the model" in report["rejected"][0]["reason"]
