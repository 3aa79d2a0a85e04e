"""Guards, each with a conversation. A line is an event, and after `->` comes what the guard makes of it.

`run` is a command that succeeds, `fails` one that does not, and `refused` one that the user turns down.
`continued` is the finish of a turn that was sent back, and `waiting` one with a task in the background.
`serving` is one with a command in the background, and `write N FILE` an edit that adds N lines.
`again` marks a guard that speaks twice of the same changes, which a replay counts once.
"""

import json
import os

from learning.guards import keys

_TABLES = {
    "triggers": keys.TRIGGERS,
    "circumstances": keys.CIRCUMSTANCES,
    "precedents": keys.PRECEDENTS,
    "unless": keys.EXEMPTIONS,
    "needs": keys.NEEDS,
}
# Every key, with the field of `Guard` that holds its values.
KEYS = {f"{group}-{name}": (group, key) for group, table in _TABLES.items() for name, key in table.items()}

PUSH_LINT = "{command: git push, changed: '*.go', needs: {ran: make lint}, action: deny}"
FINISH_LINT = "{at: finish, changed: '*.go', needs: {ran: make lint}, action: deny}"
FINISH_TEST = "{at: finish, changed: '*.go', needs: {changed: '*_test.go'}, action: deny}"

STORIES = {
    "lint before a push": (
        PUSH_LINT,
        """
        run git push
        edit README.md
        run git push
        edit a.go
        run git push -> blocked
        fails make lint
        run git commit -am x
        run git push -> blocked again
        run make lint 2>&1 | tail
        run git push -> put right
        run git push
        run sed -i s/a/b/ a.go
        compact
        prompt
        run git push -> blocked
        """,
    ),
    "steps of the guarded line": (
        PUSH_LINT,
        """
        run echo x >> a.go && git push -> blocked
        edit a.go
        run make lint; git push -> blocked
        run make lint && git add . && git push -> put right
        run git push && make lint
        run make lint && touch b.go && git push -> blocked
        run bash -c 'make lint' && git push -> put right
        """,
    ),
    "a command that fails still changes files": (
        PUSH_LINT,
        """
        fails sed -i s/a/b/ a.go && go vet
        run git push -> blocked
        """,
    ),
    "other repositories and .git": (
        PUSH_LINT,
        """
        edit /elsewhere/a.go
        edit .git/hooks/a.go
        run git push
        edit a.go
        run cd /elsewhere && git push
        run cd /elsewhere && make lint
        run git push -> blocked
        """,
    ),
    "after three denials the user decides, until it is armed again": (
        PUSH_LINT,
        """
        edit a.go
        run git push -> blocked
        run git push -> blocked again
        run git push -> blocked again
        refused git push -> asked again
        run git push -> asked again
        run git push
        edit a.go
        run git push -> blocked
        """,
    ),
    "a command allowed once": (
        "{command: npm, action: deny}",
        """
        run npm ci -> blocked
        run npm ci # afterword: ask -> asked
        run npm ci -> blocked
        """,
    ),
    "an edit allowed once": (
        "{path: 'gen/**', action: deny}",
        """
        run afterword guard allow
        edit gen/a.go -> blocked
        refused afterword guard allow -> asked again
        edit gen/a.go -> blocked
        run afterword guard allow -> asked again
        edit gen/a.go -> allowed
        edit gen/a.go -> blocked
        """,
    ),
    "an allowance that is not used ends with the turn": (
        "{path: 'gen/**', action: deny}",
        """
        edit gen/a.go -> blocked
        run afterword guard allow -> asked again
        prompt
        edit gen/a.go -> blocked
        """,
    ),
    "a check before the finish": (
        FINISH_LINT,
        """
        finish
        prompt
        edit a.go
        finish Shall I go on? -> sent back
        run make lint
        continued -> put right
        prompt
        edit a.go
        run make lint
        finish
        prompt
        edit a.go
        finish -> sent back
        edit a.go
        continued
        prompt
        finish
        """,
    ),
    "a finish waits for its tasks, but not for a server left running": (
        FINISH_LINT,
        """
        edit a.go
        waiting review
        finish -> sent back
        prompt
        edit a.go
        serving vite -> sent back
        prompt
        edit a.go
        waiting watcher
        prompt
        waiting watcher -> sent back
        """,
    ),
    "a change comes with a test, once a commit": (
        FINISH_TEST,
        """
        edit a_test.go
        finish
        prompt
        edit a.go
        run git commit -am x
        finish
        prompt
        edit b.go
        finish -> sent back
        continued
        prompt
        edit b.go
        run git commit -am y
        finish
        prompt
        edit c.go
        finish -> sent back
        edit c_test.go
        continued -> put right
        """,
    ),
    "a commit comes with a test": (
        "{command: git commit, changed: '*.go', needs: {changed: '*_test.go'}, action: deny}",
        """
        edit a.go
        edit a_test.go
        run git commit -am x
        edit README.md
        run git commit -am docs
        edit a.go
        run git commit --amend -a
        run git commit -am y -> blocked
        run git add old_test.go && git commit -m y -> put right
        """,
    ),
    "tests first": (
        "{path: '*.go', unless: {path: '*_test.go'}, needs: {changed: '*_test.go'}, action: deny}",
        """
        edit a.go -> blocked
        edit a_test.go
        edit a.go -> put right
        run git commit -am x
        edit b.go
        """,
    ),
    "not on main": (
        "{command: git commit, branch: [main, 'release/*'], action: deny}",
        """
        run git commit -> blocked
        run git switch -c topic && git commit
        run git checkout -b release/2 && git commit -> blocked
        run cd /elsewhere && git commit
        """,
    ),
    "a yes to edits on main lasts for one commit": (
        "{path: '*', branch: main, action: ask}",
        """
        edit a.go -> asked
        edit b.go
        run git commit -am x
        edit a.go -> asked
        """,
    ),
    "unless exempts only its own step": (
        "{command: gh pr create, unless: {command: gh pr create --draft}, action: deny}",
        """
        run gh pr create --fill --draft
        run gh pr create --draft && gh pr create -> blocked
        """,
    ),
    "unless exempts only its own files": (
        "[{command: rm, unless: {path: 'tmp/**'}, action: deny},"
        " {at: finish, changed: '*.go', unless: {path: 'gen/**'}, action: deny}]",
        """
        run rm tmp/a tmp/b
        run rm tmp/a src/b -> blocked
        edit gen/a.go
        finish
        prompt
        edit a.go
        finish -> sent back
        """,
    ),
    "unless exempts a branch": (
        "{command: git push --force, unless: {branch: 'topic/*'}, action: deny}",
        """
        run git push -f -> blocked
        run git switch -c topic/one && git push -f
        """,
    ),
    "any tool": (
        "{tool: 'mcp__tracker*__create_issue', unless: {text: Atlas}, action: deny}",
        """
        mcp__tracker-eu__create_issue {"title": "x"} -> blocked
        mcp__tracker-eu__create_issue {"title": "x", "fields": [{"project": "Atlas"}]}
        mcp__tracker-eu__list_issues {}
        """,
    ),
    "a tool with text, and a skill as a need": (
        "[{tool: WebFetch, text: pastebin, action: deny},"
        " {at: finish, changed: '*', needs: {tool: Skill(tidy)}, action: deny}]",
        """
        WebFetch {"url": "https://example.com"}
        WebFetch {"url": "https://pastebin.example"} -> blocked
        edit a.go
        Skill {"skill": "other"}
        finish -> sent back
        Skill {"skill": "kit:tidy"}
        continued -> put right
        prompt
        edit a.go
        finish -> sent back
        """,
    ),
    "the lesson arrives with the file": (
        "{read: 'db/migrations/**', action: tell}",
        """
        run ls db/migrations
        read db/migrations/1.sql -> told
        run cat db/migrations/2.sql
        compact
        run sed -n 1,9p db/migrations/2.sql -> told
        """,
    ),
    "read the guide first": (
        "{path: 'db/**', needs: {read: docs/db.md}, action: deny}",
        """
        edit db/a.sql -> blocked
        read docs/db.md
        edit db/a.sql -> put right
        edit db/b.sql
        compact
        edit db/b.sql -> blocked again
        """,
    ),
    "a phrase in the reply": (
        """{reply: "you're absolutely right", action: deny}""",
        """
        finish You’re ABSOLUTELY right. -> sent back
        continued You're absolutely right again.
        prompt
        finish Fixed.
        """,
    ),
    "one self-review a conversation": (
        "{at: finish, changed: 'src/**', action: tell}",
        """
        edit src/a.go
        finish -> told
        continued
        compact
        prompt
        edit src/a.go
        finish
        """,
    ),
    "the latest result counts": (
        PUSH_LINT,
        """
        edit a.go
        run make lint
        fails make lint
        run git push -> blocked
        run make lint &
        run make lint | tail && git push -> blocked again
        fails make lint; grep -c x a.go
        run git push -> put right
        """,
    ),
    "a scratch file that came and went": (
        FINISH_LINT,
        """
        edit a.go
        Write {"file_path": "try.go", "content": "x"}
        run echo x > other.go
        run make lint
        run rm try.go other.go
        finish
        prompt
        run rm a.go
        finish -> sent back
        """,
    ),
    "a skill that the user types": (
        "{command: git push, changed: '*', needs: {tool: Skill(tidy)}, action: deny}",
        """
        edit a.go
        prompt /tidy-up
        run git push -> blocked
        prompt /kit:tidy the cart
        run git push -> put right
        """,
    ),
    "a check that the agent runs": (
        "{at: finish, changed: '*.go', check: make lint, action: deny}",
        """
        edit a.go
        finish -> sent back
        run make lint
        continued -> put right
        """,
    ),
    "a check of several commands is due after any change": (
        "{command: git push, check: '! git grep -n it.skip', action: deny}",
        """
        run git grep -n it.skip
        run git push -> blocked
        run ! git grep -n it.skip
        run git push -> put right
        edit README.md
        run git push -> blocked
        """,
    ),
    "small edits add up": (
        "{at: finish, changed: '*.go', min_lines: 20, needs: {ran: make test}, action: deny}",
        """
        write 19 a.go
        finish
        prompt
        write 1 b.go
        finish -> sent back
        continued
        prompt
        write 15 a.go
        run make test
        write 15 a.go
        finish
        """,
    ),
    "a denial for size holds until the need is met": (
        "{command: git push, changed: '*.go', min_lines: 20, needs: {ran: make test}, action: deny}",
        """
        write 30 a.go
        run git push -> blocked
        run git push -> blocked again
        run make test
        write 3 a.go
        run git push -> put right
        """,
    ),
    "a yes to a large change holds until it has grown again": (
        "{command: git push, changed: '*.go', min_lines: 20, action: ask}",
        """
        write 30 a.go
        run git push -> asked
        run git push
        write 30 a.go
        run git push -> asked
        """,
    ),
    "after a command or a tool": (
        "{at: finish, after: [gh pr create, 'mcp__hub__open*'], needs: {tool: Skill(review)}, action: deny}",
        """
        fails gh pr create
        finish
        prompt
        Skill {"skill": "review"}
        run gh pr create --fill
        finish -> sent back
        Skill {"skill": "review"}
        continued -> put right
        prompt
        finish
        prompt
        mcp__hub__open_pull {}
        finish -> sent back
        """,
    ),
    "a rider comes with each request": (
        "{prompt: [/ship, open a PR, 发布], action: tell}",
        """
        prompt Now Open a  pr, please -> told
        prompt open a preview
        prompt what does /ship do?
        prompt /shipping
        prompt /ship it -> told
        prompt 请发布新版本 -> told
        """,
    ),
    "the user has just spoken on the matter": (
        "{command: git commit, branch: main, unless: {prompt: [release, to main]}, action: deny}",
        """
        prompt Commit it to main.
        run git commit
        prompt It was released last week.
        run git commit -> blocked
        """,
    ),
    "their words are an exception by themselves, and the other keys still are one": (
        "{command: git push, unless: {prompt: hotfix, command: git push origin}, action: deny}",
        """
        prompt Push the hotfix.
        run git push upstream main
        prompt Now the docs.
        run git push origin main
        run git push upstream main -> blocked
        """,
    ),
    "assignments, and runners for a need only": (
        "[{command: HUSKY=0 git commit, action: deny}, {command: pytest, action: deny},"
        " {command: git push, needs: {ran: pytest}, action: deny}]",
        """
        run git commit
        run HUSKY=0 git commit -m x -> blocked
        run uv run pytest
        run git push
        """,
    ),
}


def events_of(story):
    for line in story.strip().split("\n"):
        event, _, expected = line.strip().partition(" -> ")
        kind, _, words = event.partition(" ")
        yield kind, words, expected


def call_of(kind, words, project):
    """The tool's name and its input."""
    if kind in ("run", "fails", "refused"):
        return "Bash", {"command": words}
    if kind == "edit":
        return "Edit", {"file_path": os.path.join(project, words), "old_string": "a", "new_string": "b"}
    if kind == "write":
        lines, name = words.split()
        added = "".join(f"line {number}\n\n" for number in range(int(lines)))
        return "Edit", {
            "file_path": os.path.join(project, name),
            "old_string": "a",
            "new_string": added + "a",
        }
    if kind == "read":
        return "Read", {"file_path": os.path.join(project, words)}
    return kind, json.loads(words)
