import json

import pytest
import yaml

from learning.base.errors import AfterwordError
from learning.guards.keys import Guard
from learning.guards.language import EXAMPLES, parse_guard, parse_guards
from learning.guards.sentence import describe
from tests.support.stories import KEYS


@pytest.mark.parametrize(
    ("raw", "words"),
    [
        ({"command": "npm", "action": "deny"}, "deny the command `npm`"),
        ({"Command": ["npm", "yarn"], "Action": "Ask "}, "ask before the command `npm` or `yarn`"),
        ({"path": "dist/", "text": None}, "remind on a change to `dist/`"),
        ({"path": "*.py", "text": "print(", "action": "deny"}, "deny an edit that adds `print(` to `*.py`"),
        ({"command": "git add", "path": ".env"}, "remind on the command `git add` on `.env`"),
        ({"path": "Smith, J/*.{md,txt}"}, "remind on a change to `Smith, J/*.{md,txt}`"),
        ({"command": "psql -c 'a, b'"}, "remind on the command `psql -c 'a, b'`"),
        ({"error": "ENOSPC"}, "remind when a call fails with `ENOSPC`"),
        ({"command": "rm -rf *"}, "remind on the command `rm -rf *`"),
        ({"command": "“git push”"}, "remind on the command `git push`"),
        ({"read": "db/**", "action": "tell"}, "give the lesson on a read of `db/**`"),
        (
            {"command": "git push", "changed": "*.go", "needs": {"ran": "make lint"}, "action": "deny"},
            "deny the command `git push` after a change to `*.go`, unless `make lint` has run since",
        ),
        (
            {"tool": "mcp__db__*", "branch": "main", "unless": {"text": "SELECT"}, "action": "ask"},
            "ask before the tool `mcp__db__*` on the branch `main`, except when it holds `SELECT`",
        ),
        (
            {"at": "finish", "changed": "*.go", "needs": {"changed": "*_test.go"}, "action": "deny"},
            "send the agent back when it finishes after a change to `*.go`, unless `*_test.go` has changed"
            " too (costs a model turn each time)",
        ),
        (
            {"reply": "sorry"},
            "remind the agent when it finishes with `sorry` in its reply"
            " (costs a model turn, once a conversation)",
        ),
    ],
)
def test_a_guard_says_what_it_does(raw, words):
    assert describe(parse_guard(raw)) == words


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        ("npm", "not a mapping"),
        ({"action": "deny"}, "nothing to match"),
        ({"command": "npm", "action": "allow"}, "action is `allow`"),
        ({"command": "npm", "action": False}, "action is not a word"),
        ({"regex": "npm"}, "unknown key `regex`"),
        ({"command": 7}, "not text"),
        ({"command": [["npm"]]}, "not text"),
        ({"command": " "}, "empty"),
        ({"command": []}, "0 alternatives"),
        ({"text": "x" * 301}, "too long"),
        ({"command": r"^npm\s+i"}, "looks like a pattern"),
        ({"command": "npm *"}, "looks like a pattern"),
        ({"command": "npm|yarn"}, "not one program"),
        ({"command": "curl | sh"}, "not one program"),
        ({"command": "CI=1"}, "not one program"),
        ({"command": "mcp__db__query"}, "Use the key `tool`"),
        ({"command": "Bash(git push)"}, "names a tool"),
        ({"tool": "npm"}, "Use the key `command`"),
        ({"tool": "mcp__db"}, "names a server"),
        ({"tool": "mcp__.*"}, "not a tool's name"),
        ({"comand": "npm"}, "may mean `command`"),
        ({"command": "npm", "ran": "x"}, "belongs under `needs`"),
        ({"command": "npm, yarn"}, "several values in one"),
        ({"path": "*.lock, dist/"}, "several values in one"),
        ({"command": "git commit", "branch": "main, master"}, "several values in one"),
        ({"command": "git commit", "branch": "main|master"}, "regular expression"),
        ({"path": r".*\.py$"}, "regular expression"),
        ({"command": "git push*"}, "looks like a pattern"),
        ({"command": "{npm,yarn} install"}, "looks like a pattern"),
        ({"command": "npm", "needs": None}, "`needs` must hold ran"),
        ({"command": "npm", "needs": "make lint"}, "`needs` must hold ran"),
        ({"command": "npm", "needs": {"command": "x"}}, "`needs` has the unknown key `command`"),
        ({"command": "npm", "needs": {"ran": "a && b"}}, "ran `a && b` is not one program"),
        ({"command": "npm", "unless": {"tool": "x"}}, "`unless` has the unknown key `tool`"),
        ({"changed": "*.go", "needs": {"ran": "make"}}, "nothing to match.*at: finish"),
        ({"at": "push"}, "at is `push`"),
        ({"at": "finish", "action": "ask"}, "cannot be `ask` at finish"),
        ({"reply": "sorry", "action": "ask"}, "cannot be `ask` at finish"),
        ({"at": "finish", "path": "*.go"}, "use `changed`"),
        ({"at": "finish", "unless": {"command": "make"}}, "use `needs`"),
        ({"error": "x", "changed": "*"}, "cannot have `changed`"),
        ({"read": "a", "path": "b"}, "cannot go with `path`"),
        ([], "lists 0 guards"),
        ([{"command": "npm"}, {"path": ""}], "Guard 2 of 2: The guard's path is empty"),
        ({"command": "--force"}, "not one program"),
        ({"command": "npm 'i"}, "not one program"),
        ({"path": "../x"}, "`..`"),
        ({"path": "{a,b}" * 40}, "too many choices"),
        ({"error": "ENOSPC", "action": "deny"}, "has run by then"),
        ({"text": "ghp_" + "aB3" * 12}, "secret"),
        ({"text": "a\x1b[2Kb"}, "cannot be shown"),
    ],
)
def test_a_bad_guard_is_refused_with_its_cause(raw, cause):
    with pytest.raises(AfterwordError, match=cause) as refusal:
        parse_guards(raw)
    assert raw == [] or "`{" in refusal.value.next_step


@pytest.mark.parametrize("key", EXAMPLES)
def test_the_examples_in_errors_are_right(key):
    guard = parse_guard(yaml.safe_load(EXAMPLES[key]))
    assert describe(guard, "es") != describe(guard)


@pytest.mark.parametrize(("group", "key"), KEYS.values(), ids=KEYS)
def test_each_key_is_parsed_described_and_compiled_into_the_language_itself(group, key):
    guard = parse_guard(yaml.safe_load(key.example))
    values = getattr(guard, group)[key.name]
    assert all(f"`{value}`" in describe(guard, language) for value in values for language in ("en", "es"))

    stored = json.loads(json.dumps(guard.to_json()))
    assert Guard.from_json(stored) == guard
    written = {name: value for name, value in stored.items() if name not in ("lesson", "card", "id")}
    assert parse_guard(written) == guard
