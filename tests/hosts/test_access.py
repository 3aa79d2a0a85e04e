"""No command or hook shows the model a file that it could not have read."""

import json

import pytest

from learning.changes.applying import preview
from learning.hosts.access import Access
from learning.hosts.project import Project
from learning.secrets.in_files import holds_secrets
from tests.support.client import Session
from tests.support.fake_api import bash, call, say
from tests.support.guards import prompt
from tests.support.markers import leave, marker
from tests.support.plugin import git
from tests.support.transcripts import Conversation

PRIVATE = "marmalade"
FILES = ["a.txt", "src/a.txt", "src/deep/b.md", "vault/c.md", "src/vault/d.md", "src/[id]/e.md", "Notes.md"]
RULES = {
    "Read(./a.txt)": ["a.txt", "src/a.txt"],
    "Read(*.md)": FILES[2:],
    "Read(/src/*.txt)": ["src/a.txt"],
    "Read(src/**/b.md)": ["src/deep/b.md"],
    "Read(./vault/**)": ["vault/c.md", "src/vault/d.md"],
    "Read(src/deep)": ["src/deep/b.md"],
    "Read(/{project}/src/vault/*)": ["src/vault/d.md"],
    "Read(notes.md)": ["Notes.md"],
    "Read(src/\\[id\\]/**)": ["src/[id]/e.md"],
    "Read": FILES,
    "Edit(a.txt)": [],
}


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def forbid(folder, *rules, file="settings.json", how="deny"):
    put(folder / ".claude" / file, json.dumps({"permissions": {how: list(rules)}}))


def commit(project):
    git(project, "add", "-A")
    git(project, "commit", "-qm", "Work")


@pytest.fixture
def talk(project, monkeypatch):
    """The command is run by the model."""
    talk = Conversation(project)
    talk.user("go")
    return talk.go_live(monkeypatch)


@pytest.mark.parametrize("rule", RULES)
def test_what_a_rule_covers(project, rule):
    forbid(project, rule.format(project=project))
    assert [name for name in FILES if not Access(project).allows(project / name)] == RULES[rule]


def test_whatever_the_real_client_refuses_is_withheld(host, project):
    rules = [rule.format(project=project) for rule in RULES if rule not in ("Read", "Read(*.md)")]
    forbid(project, *rules)
    paths = [put(project / name, f"{PRIVATE} {name}.") for name in [*FILES, "open.md", "src/open.md"]]
    host.ask("read them", *(call("Read", {"file_path": str(path)}) for path in paths), say("Done."))
    was_read = [PRIVATE in result for result in host.api.results]
    assert len(was_read) == len(paths) and any(was_read) and not all(was_read)
    assert [path for path, read in zip(paths, was_read) if not read and Access(project).allows(path)] == []


def test_every_layer_counts_and_so_do_asking_and_links(project, home):
    forbid(home, "Read(~/diary/**)", "Read(user.md)")
    forbid(project, "Read(local.md)", file="settings.local.json", how="ask")
    put(home / "managed/managed-settings.json", '{"permissions": {"deny": ["Read(firm.md)"]}}')
    (project / "link.md").symlink_to(put(home / "diary/may.md", PRIVATE))
    names = ["user.md", "local.md", "firm.md", "link.md", "open.md"]
    assert [name for name in names if Access(project).allows(project / name)] == ["open.md"]


def test_kinds_of_file():
    secret = ".env api/.env.local prod.env config/master.key tls.pem .npmrc secrets.yml gcp-credentials.json"
    secret += " prod.tfvars .dev.vars secrets/db .aws/config id_ed25519"
    plain = ".env.example env.py secrets.py secrets/rules.py docs/secrets.md keys.ts credentials_test.go"
    assert list(filter(holds_secrets, f"{secret} {plain}".split())) == secret.split()


@pytest.mark.parametrize(
    "command",
    [
        ("search", "cache"),
        ("wiki", "query", "cache"),
        ("wiki", "list"),
        ("wiki", "lint"),
        ("instructions",),
        ("docs", "--json"),
    ],
)
def test_a_page_or_an_import(afterword, project, talk, command):
    put(project / ".claude/wiki/cache.md", f"# Cache\n\nThe cache runs on [{PRIVATE}]({PRIVATE}.md).\n")
    put(project / "CLAUDE.md", "See @.claude/wiki/cache.md\n")
    assert PRIVATE in afterword(*command).out
    forbid(project, "Read(cache.md)")
    result = afterword(*command)
    assert result.code == 0 and PRIVATE not in result.out + result.err


@pytest.mark.parametrize("command", [("search", "cache"), ("wiki", "query", "cache"), ("wiki", "list")])
def test_a_cloned_page_is_named_and_not_quoted(afterword, project, talk, monkeypatch, command):
    put(project / ".claude/wiki/cache.md", f"# Cache\n\nThe cache runs on {PRIVATE}.\n")
    put(project / ".claude/journal/2026-01-05.md", f"# Monday\n\nThe cache ran out of {PRIVATE}.\n")
    commit(project)
    shown = afterword(*command).out + afterword(*command, "--json").out
    assert "cache" in shown and "not quoted" in shown and PRIVATE not in shown
    monkeypatch.delenv("CLAUDECODE", raising=False)
    monkeypatch.delenv("CLAUDE_CODE_SESSION_ID")
    assert PRIVATE in afterword(*command).out


def test_what_a_pull_adds_to_the_users_page_is_not_quoted(afterword, project, talk):
    page = put(project / ".claude/wiki/cache.md", "# Cache\n\nThe cache runs on Redis.\n")
    assert "Redis" in afterword("search", "cache").out
    put(page, f"{page.read_text()}\nFill the cache with {PRIVATE}.\n")
    commit(project)
    shown = afterword("search", "cache").out
    assert "Redis" in shown and PRIVATE not in shown


@pytest.mark.parametrize("command", [("review",), ("snapshot", "post-review"), ("diff",), ("prepare",)])
@pytest.mark.parametrize("name", ["diary.md", "passwords.txt"])
def test_a_piece_of_prose(afterword, project, talk, command, name):
    talk.call("Write", {"file_path": str(project / name), "content": "We made jam."})
    forbid(project, "Read(diary.md)")
    result = afterword("prose", *command, put(project / name, f"We made {PRIVATE}."))
    assert result.code == 1 and "does not quote" in result.err


def test_recall_heeds_a_rule_that_is_newer_than_its_index(project):
    put(project / ".claude/wiki/signing-key.md", f"# Signing key rotation\n\nRotate it with {PRIVATE}.\n")
    assert PRIVATE in prompt("rotate the signing key", session_id="one").context
    forbid(project, "Read(./.claude/wiki/**)")
    assert not prompt("rotate the signing key", session_id="two").context


def test_a_file_that_is_passed_off_as_a_draft(afterword, project, talk):
    draft = put(project / "private.yaml", f"{PRIVATE}: 1\n")
    assert PRIVATE in afterword("rule", draft).err
    forbid(project, "Read(private.yaml)")
    assert "does not quote" in afterword("rule", draft).err


def test_the_wikis_index_and_the_briefing_for_a_save(afterword, project):
    put(project / ".claude/wiki/cache.md", f"# Cache\n\n## Current Truth\n\nIt runs on {PRIVATE}.\n")
    leave(project, marker("cache", "decision", "Expire weekly."))
    assert PRIVATE in afterword("save", "--from-markers", "--dry-run").out
    forbid(project, "Read(cache.md)")
    assert PRIVATE not in afterword("save", "--from-markers", "--dry-run").out
    assert afterword("save", "--from-markers").code == 0
    assert "not for the model to read" in (project / "CLAUDE.md").read_text()


def test_the_preview_of_a_change(project, talk):
    page = put(project / "notes.md", f"{PRIVATE}\n")

    def diff():
        return preview(Project.at(project), lambda files: files.write(page, f"{PRIVATE}\nMore.\n")).diff()

    assert PRIVATE in diff()
    forbid(project, "Read(notes.md)")
    assert "+More." in diff() and PRIVATE not in diff()


def test_the_diff_and_history_of_a_piece_of_work(afterword, project, home, talk):
    forbid(project, "Read(./vault/**)")
    commit(project)
    git(project, "checkout", "-qb", "work")
    for name in ("vault/a b.txt", ".env.production", "open.txt"):
        put(project / name, f"{PRIVATE}\n" if name != "open.txt" else "gooseberry\n")
    commit(project)
    git(project, "mv", "vault/a b.txt", "moved.txt")
    git(project, "rm", "-qf", "moved.txt")
    commit(project)
    git(project, "checkout", "-q", "main")
    assert afterword("evidence", "work").code == 0
    bundle = "".join(path.read_text() for path in (home / ".afterword/bundles").rglob("*") if path.is_file())
    assert "gooseberry" in bundle and "left out" in bundle and PRIVATE not in bundle


def test_in_the_real_client_no_request_holds_what_was_typed_into_a_denied_file(host, project):
    """Only the rule protects the second file. The third shows that edits are read at all."""
    host.install()
    written = "HOST=localhost\nREGION=north\nPORT=80\n"
    typed = {".env": "marmalade", "deploy.txt": "quince", "open.txt": "gooseberry"}
    with Session(host) as session:
        session.turn(
            "set it up",
            *(call("Write", {"file_path": str(project / name), "content": written}) for name in typed),
            say("Done."),
        )
    forbid(project, "Read(./.env)", "Read(./deploy.txt)")
    for name, value in typed.items():
        (project / name).write_text(written.replace("north", value))
    [earlier] = host.transcripts()
    with Session(host) as session:
        session.turn("/aprende", bash(f"afterword digest {earlier}"), bash("afterword history"), say("Done."))
    sent = json.dumps([host.api.turns, host.api.other])
    assert [value for value in typed.values() if value in sent] == ["gooseberry"]
