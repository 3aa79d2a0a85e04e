"""`afterword scan`, as a user runs it."""

import json
import os
import shutil
import sys
import tracemalloc
from pathlib import Path

import pytest

from learning.hosts import transcript
from learning.hosts.project import Project
from learning.outcomes.repeats import record_repeat
from learning.workflows.history import scanning, transcript_evidence
from learning.workflows.history.transcript_evidence import read_transcript
from tests.support.plugin import git
from tests.support.rollouts import CodexSession
from tests.support.secrets import SECRETS, leaks, leaks_under
from tests.support.transcripts import Conversation
from tests.workflows.history.talks import asked_for, mended, said


def recurring(afterword, *args):
    return afterword("scan", "--json", *args).json["recurring"]


def decide(afterword, tmp_path, reply, title, refs=()):
    parts = dict.fromkeys(("rationale", "what", "why", "avoid", "detect"), "So it was.")
    candidate = {"category": "lesson", "title": title, "confidence": "high", "refs": list(refs), **parts}
    (tmp_path / "draft.json").write_text(json.dumps({"candidates": [candidate]}))
    plan = afterword("propose", tmp_path / "draft.json", "--json").json["plan"]
    assert afterword("apply", plan, "--select", reply).code == 0


def test_with_no_history_it_says_so_and_scans_the_sample(afterword, project, home):
    shown = afterword("scan")
    assert shown.out.startswith("There is no history for")
    assert "bundled sample" in shown.out
    assert "correction, 3 conversations" in shown.out
    assert "uv run pytest" in shown.out
    assert afterword("scan", "--json").json["sample"] is True
    assert not (home / ".afterword" / "cache").exists()


def test_an_item_has_its_count_quote_fix_place_and_lesson(afterword, project):
    mended(project, "npm test", "Missing script: test", "pnpm test", days_ago=3)
    latest = mended(project, "npm test", "Missing script: test", "pnpm test")
    lines = afterword("scan").out.splitlines()
    assert lines[4].startswith(" 1. failure and fix, 2 conversations, last on ")
    assert lines[5:8] == [
        "    failed: `npm test`",
        "    error:  Missing script: test",
        "    fix:    `pnpm test`",
    ]
    assert lines[8].endswith(latest.path.name)
    assert lines[9] == ""
    assert lines[-1].startswith("Next: in Claude Code, run `/aprende --history`")


def test_a_failure_that_one_fix_mostly_mended_is_listed_once(afterword, project):
    for _ in range(3):
        mended(project, "npm test", "Missing script: test", "pnpm test")
    Conversation(project).bash("npm test", "Missing script: test", failed=True)
    assert [item["fix"] for item in recurring(afterword)] == ["`pnpm test`"]


@pytest.mark.parametrize(("cited", "lesson"), [(1, None), (2, "lesson_respect-the-lockfile")])
def test_a_lesson_covers_the_turns_that_it_cites_whatever_its_words(
    afterword, project, tmp_path, cited, lesson
):
    said(project, "no, use pnpm, not npm")
    said(project, "stop using npm, we are on pnpm")
    decide(afterword, tmp_path, "all", "Respect the lockfile")
    name = "lesson_respect-the-lockfile"
    for ref in recurring(afterword)[0]["refs"][:cited]:
        record_repeat(Project.at(project), name, ref=ref, time=1.0, conversation=ref, words="pnpm")
    assert recurring(afterword)[0]["covered_by"] == lesson
    assert afterword("lessons", "retire", name).code == 0
    assert recurring(afterword)[0]["covered_by"] is None


def test_json_has_every_signal_and_the_refs_of_each_item(afterword, project):
    talks = [said(project, "no, use pnpm, not npm"), said(project, "stop using npm, we are on pnpm")]
    fixed = mended(project, "pytest", "No module named shop", "uv run pytest")
    found = afterword("scan", "--json").json
    assert found["conversations"] == 3
    assert [(item["conversations"], set(item["refs"])) for item in found["recurring"]] == [
        (2, {t.ref for t in talks})
    ]
    assert all(signal.keys() >= {"kind", "confidence", "ref", "text"} for signal in found["signals"])
    assert [(s["ref"], s["fixed_by"]) for s in found["signals"] if s["kind"] == "error-fix"] == [
        (fixed.ref, fixed.fix)
    ]


def test_json_lists_the_signals_that_a_scan_before_it_only_counted(afterword, project):
    said(project, "no, use pnpm, not npm")
    said(project, "stop using npm, we are on pnpm")
    first, cached = afterword("scan").out, afterword("scan").out
    assert first == cached and first.startswith("Scanned 2 conversations: 2 signals.")
    assert len(afterword("scan", "--json").json["signals"]) == 2


def test_conversations_count_before_recency_and_routine_fixes_come_last(afterword, project):
    for text, ages in {
        "never use floats for money": (9, 8),
        "no, use pnpm": (30, 31, 32),
        "no emojis, I told you": (1, 20),
    }.items():
        for age in ages:
            said(project, text, days_ago=age)
    for number in range(5):
        talk = mended(project, "pytest", f"{number} failed", "ls")
        talk.edit(project / "a.py", "1", "2")
        talk.bash("pytest")
    found = recurring(afterword)
    assert [item["summary"][:9] for item in found] == ["no, use p", "no emojis", "never use", "`pytest` "]
    assert [item["routine"] for item in found] == [False, False, False, True]
    assert "5 routine failures" in afterword("scan").out
    assert "2 more that came back" in afterword("scan", "--limit", "1").out


def test_words_with_no_cue_count_once_they_come_back(afterword, project):
    for text in (
        "hier bitte pnpm statt npm",
        "pnpm statt npm bitte",
        "yes",
        "yes",
    ):
        said(project, text)
    for _ in range(2):
        asked_for(project, "commit and push", "git commit -m x && git push")
    assert [(item["kind"], item["conversations"]) for item in recurring(afterword)] == [("remark", 2)]


def test_full_sentences_with_no_cue_come_back_in_other_words(afterword, project):
    said(project, "Make the invoice specs independent of the machine's locale and timezone")
    said(project, "Update the invoice specs so they pass under any timezone or locale on a laptop")
    said(project, "Add a timezone column to the customers table")
    assert [item["conversations"] for item in recurring(afterword)] == [2]


def test_of_what_was_seen_once_the_users_words_lead_and_a_wrong_path_is_only_counted(afterword, project):
    mended(project, "cat lib/a.go", "lib/a.go: No such file", "cat src/a.go")
    mended(project, "pytest", "No module named shop", "uv run pytest")
    said(project, "never use floats for money", days_ago=9)
    shown = afterword("scan").out
    assert shown.index("floats") < shown.index("uv run pytest")
    assert "a.go" not in shown
    assert "1 routine failure" in shown


def test_a_correction_speaks_for_the_turns_that_join_it(afterword, project):
    for text in ("no, use pnpm, not npm", "we use pnpm here", "pnpm?"):
        said(project, text)
    assert [(item["summary"], item["conversations"]) for item in recurring(afterword)] == [
        ("no, use pnpm, not npm", 3)
    ]


def test_a_fork_and_a_subagent_count_with_their_conversation(afterword, project):
    parent = said(project, "no, use pnpm, not npm")
    fork = Conversation(project)
    fork.path.write_text(parent.path.read_text().replace(parent.session, fork.session).split("\n", 1)[1])
    fork.user("I said pnpm, not npm")
    helper = Conversation(
        project, session=parent.session, path=parent.path.with_suffix("") / "subagents/agent-a.jsonl"
    )
    helper.assistant("Looking.", isSidechain=True)
    failed = helper.bash("make", "no rule to make target", failed=True)
    found = afterword("scan", "--json").json
    assert (found["conversations"], found["recurring"]) == (1, [])
    assert sorted(signal["ref"] for signal in found["signals"]).count(parent.ref) == 1
    assert failed in [signal["ref"] for signal in found["signals"]]


def test_it_covers_this_project_unless_told_otherwise(afterword, project, tmp_path):
    other = tmp_path / "other" / "shop"
    other.mkdir(parents=True)
    git(other, "init", "-q")
    (project / "web").mkdir()
    said(project / "web", "no, use pnpm", days_ago=40)
    said(project, "no, use pnpm")
    elsewhere = said(other, "no, use pnpm")

    def covered(*args):
        found = afterword("scan", "--json", *args).json
        return found["conversations"], [item["scope"] for item in found["recurring"]]

    assert covered() == (2, ["project"])
    assert covered("--all") == (3, ["global"])
    assert covered("--since", "30d") == (1, [])
    assert covered("--all", "--since", "2 weeks") == (2, ["global"])
    assert covered(elsewhere.path) == covered(elsewhere.path.parent) == covered(other) == (1, [])
    assert "scope:  global" in afterword("scan", "--all").out


def test_one_repository_on_two_other_machines_is_one_project(afterword, project):
    for root in ("/nowhere/ana/shop", "/nowhere/bo/code/shop"):
        mended(root, f"cat {root}/tasks/lint", f"cat: {root}/tasks/lint: Is a directory", "ls tasks/lint")
    assert [(item["conversations"], item["scope"]) for item in recurring(afterword, "--all")] == [
        (2, "project")
    ]


def test_codex_feeds_the_same_items(afterword, project, tmp_path):
    said(project, "no, use pnpm, not npm").bash("ls")
    mended(project, "pytest", "No module named shop", "uv run pytest")
    for folder in (project, tmp_path / "other"):
        codex = CodexSession(folder)
        codex.user("stop using npm, we are on pnpm")
        codex.shell("pytest", "No module named shop", code=1)
        codex.shell("uv run pytest")
    assert [item["conversations"] for item in recurring(afterword)] == [2, 2]
    assert [item["conversations"] for item in recurring(afterword, "--all")] == [3, 3]


def test_it_names_the_lesson_that_covers_an_item(afterword, project, tmp_path):
    for text in ("no, use pnpm", "no, use pnpm", "never use floats for money", "never use floats for money"):
        said(project, text)
    assert [item["covered_by"] for item in recurring(afterword)] == [None, None]
    decide(afterword, tmp_path, "all", "Use pnpm in this repo")
    assert [item["covered_by"] for item in recurring(afterword)] == [None, "lesson_use-pnpm-in-this-repo"]


@pytest.mark.parametrize("by_ref", [True, False])
def test_what_was_declined_stays_declined(afterword, project, tmp_path, by_ref):
    talks = [said(project, text) for text in ("no, use pnpm, not npm", "never use floats for money") * 2]
    decide(
        afterword,
        tmp_path,
        "none",
        *(("Mind the installer", [talks[0].ref]) if by_ref else ("Use pnpm, not npm",)),
    )
    said(project, "stop using npm, we are on pnpm")
    assert [item["summary"] for item in recurring(afterword)] == ["never use floats for money"]
    assert "1 that you declined" in afterword("scan").out
    assert "pnpm" not in afterword("history").out


def test_only_what_changed_is_read_again(afterword, project, monkeypatch, home):
    first, second = said(project, "no, use pnpm"), said(project, "never use floats for money")
    read = []
    monkeypatch.setattr(
        scanning, "read_transcript", lambda path, context: read.append(path) or read_transcript(path, context)
    )
    cold = afterword("scan", "--json").json
    assert afterword("scan", "--json").json == cold
    second.user("no, use pnpm")
    assert len(recurring(afterword)) == 1
    assert read[2:] == [str(second.path)]
    second.path.unlink()
    assert recurring(afterword) == []
    assert b"floats" not in (home / ".afterword/cache/history.sqlite").read_bytes()
    assert read.count(str(first.path)) == 1


@pytest.mark.parametrize("spoil", [lambda path: path.write_bytes(b"junk" * 999), lambda path: path.mkdir()])
def test_a_cache_that_is_damaged_or_cannot_be_written_changes_nothing(afterword, project, home, spoil):
    said(project, "no, use pnpm")
    expected, cache = afterword("scan").out, home / ".afterword/cache/history.sqlite"
    cache.unlink()
    spoil(cache)
    assert afterword("scan").out == expected


def test_several_cores_give_the_same_result(afterword, project, home, monkeypatch):
    for _ in range(6):
        said(project, "no, use pnpm")
    expected = afterword("scan", "--json")
    shutil.rmtree(home / ".afterword")
    monkeypatch.setattr(scanning, "WORTH_WORKERS", 1)
    monkeypatch.setattr(scanning, "_TASK_BYTES", 1)
    again = afterword("scan", "--json")
    assert (again.json, again.err) == (expected.json, "")


@pytest.mark.parametrize(("start", "end"), [("", "\r\n"), ("", "\r"), ("\ufeff", "\n\n")])
def test_a_transcript_that_an_editor_saved_reads_the_same(afterword, project, start, end):
    talk = said(project, "no, use pnpm")
    expected = afterword("scan").out
    talk.path.write_bytes((start + talk.path.read_text().strip().replace("\n", end)).encode())
    assert afterword("scan").out == expected


def test_a_damaged_line_is_counted(afterword, project):
    talk = said(project, "no, use pnpm")
    talk.path.write_text('{"parentUuid": nu\n' + talk.path.read_text())
    assert "1 signal. Skipped 1 damaged" in afterword("scan").out


BAD_FILES = {
    "not a Claude Code transcript": lambda path: path.write_text('{"name": "Ana", "age": 3}\n'),
    "not a Claude Code": lambda path: path.write_bytes(bytes(range(256)) * 9),
    "UTF-16": lambda path: path.write_text('{"type": "user"}\n', encoding="utf-16"),
    "no such file": lambda path: path.symlink_to("gone"),
    "not a file": os.mkfifo if sys.platform != "win32" else Path.mkdir,
}


@pytest.mark.parametrize("reason", BAD_FILES)
def test_a_bad_file_is_named_and_the_rest_are_scanned(afterword, project, reason):
    folder = said(project, "no, use pnpm").path.parent
    (folder / "empty.jsonl").touch()
    (folder / "titles.jsonl").write_text('{"type":"summary","summary":"A page","leafUuid":"1"}\n')
    BAD_FILES[reason](folder / "bad.jsonl")
    for _ in ("cold", "warm"):
        shown = afterword("scan")
        assert (shown.code, shown.err.count("\n")) == (0, 1)
        assert "bad.jsonl" in shown.err
        assert reason in shown.err
        assert "no, use pnpm" in shown.out


@pytest.mark.parametrize(
    ("args", "code", "words"),
    [
        (["gone"], 1, "gone does not exist"),
        (["."], 1, "No transcript was found"),
        ([".git/HEAD"], 1, "not a Claude Code transcript"),
        (["--since", "03/04/2026"], 2, "neither a date"),
        (["--budget", "5"], 2, "go with --model"),
        (["--model"], 1, "There is no history"),
    ],
)
def test_bad_arguments_name_the_cause(afterword, project, args, code, words):
    shown = afterword("scan", *args)
    assert (shown.code, shown.out) == (code, "")
    assert words in shown.err


def test_no_secret_is_printed_or_cached(afterword, project, home):
    for secret in SECRETS:
        talk = mended(
            project, f"deploy {secret.text}", f"not found: {secret.text}", f"uv run deploy {secret.text}"
        )
        talk.assistant(f"{'So. ' * 99}\n\nI used {secret.text}\n{'x ' * 80}")
        talk.user(f"no, never print {secret.text}")
        talk.reject("Bash", {"command": f"echo {secret.text}"}, "not that")
    shown = [afterword("scan", "--limit", "200"), afterword("scan", "--json"), afterword("history")]
    assert all("[REDACTED]" in one.out for one in shown)
    assert leaks("".join(one.out for one in shown)) == []
    assert leaks_under(home / ".afterword") == {}


def test_text_cannot_drive_the_terminal(afterword, project):
    talk = Conversation(project)
    record = {"type": "user", "uuid": "1", "message": {"content": "no, \x1b[2Juse \u202epnpm \ud83d"}}
    talk.path.write_text(json.dumps(record))
    assert '"no, use pnpm"' in afterword("scan").out


def test_memory_does_not_grow_with_a_transcript(project, monkeypatch):
    monkeypatch.setattr(transcript_evidence, "LONGEST_LINE", 100_000)
    monkeypatch.setattr(transcript, "_REMEMBERED", 100)

    def peak(calls):
        talk = Conversation(project)
        for _ in range(calls):
            talk.bash("ls", "a" * 2_000)
        talk.bash("cat big", "a" * 2_000 * calls)
        talk.user("no, use pnpm")
        tracemalloc.start()
        found = read_transcript(str(talk.path))
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert ([one.text for one in found.evidence], found.skipped_lines) == (["no, use pnpm"], 1)
        return most

    assert peak(200) * 1.2 > peak(2_000)
