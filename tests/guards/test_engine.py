"""Conversations as tables. A step is an event, and `-> event` is what the guard must make of it."""

import json

import pytest
import yaml

from learning.guards.engine import QUIET, Engine
from learning.guards.keys import Form, Guard
from learning.guards.language import parse_guards
from learning.guards.state import GuardState
from learning.guards.triggers import Surroundings
from learning.hosts.events import Kind
from learning.hosts.tools import ToolUse
from tests.support.plugin import git
from tests.support.stories import FINISH_LINT, KEYS, PUSH_LINT, STORIES, call_of, events_of


class Player:
    """Plays a story as the hooks would: through JSON, and without the calls that no guard watches."""

    def __init__(self, project, written):
        self.project, self.state, self.calls = str(project), GuardState(), 0
        self.guards = parse_guards(yaml.load(written, yaml.BaseLoader))

    def engine(self, guards):
        self.state = GuardState.from_json(json.loads(json.dumps(self.state.to_json())))
        stored = json.loads(json.dumps([guard.for_lesson("lesson").to_json() for guard in guards]))
        return Engine([*map(Guard.from_json, stored)], Surroundings(self.project), self.state)

    def watching(self, use, is_after):
        kind = use.kind.value if use.kind in (Kind.SHELL, Kind.READ, Kind.SEARCH) else "other"
        if use.edits_files:
            kind = "edit"
        return [guard for guard in self.guards if guard.looks_at(kind, is_after=is_after)]

    def play(self, kind, words):
        if kind == "prompt":
            return self.engine(self.guards).prompt(words)
        if kind == "compact":
            return self.engine([]).compacted() or []
        if kind in ("finish", "continued", "waiting", "serving"):
            tasks = [words] if kind in ("waiting", "serving") else []
            commands = tasks if kind == "serving" else []
            return self.engine(self.guards).finish(words, self.project, kind == "continued", tasks, commands)
        self.calls += 1
        use, call_id = ToolUse(*call_of(kind, words, self.project), self.project), f"call{self.calls}"
        verdicts = self.engine(self.watching(use, False)).before(use, call_id)
        if kind != "refused" and all(verdict.event != "blocked" for verdict in verdicts):
            self.engine(self.watching(use, True)).after(use, kind != "fails", call_id)
        return verdicts


@pytest.mark.parametrize("name", STORIES)
def test_a_guard_speaks_when_it_should(project, name):
    written, story = STORIES[name]
    player = Player(project, written)
    for number, (kind, words, expected) in enumerate(events_of(story), 1):
        verdicts = [verdict for verdict in player.play(kind, words) if verdict.event != QUIET]
        said = [verdict.event + " again" * verdict.again for verdict in verdicts]
        assert ", ".join(said) == expected, f"step {number}: {kind} {words}"


def without_a_match(guard, group, key):
    """The guard, with a value for that key that nothing fits, if it has the key."""
    values = getattr(guard, group)
    if key.name not in values:
        return guard
    return guard._replace(
        **{group: {**values, key.name: ("9999" if key.form is Form.NUMBER else "nothing",)}}
    )


@pytest.mark.parametrize("name", [name for name in KEYS if name != "triggers-error"])  # recall applies that
def test_each_key_in_the_table_decides_some_story(project, name):
    def is_decided_by_it(written, story):
        right, wrong = Player(project, written), Player(project, written)
        wrong.guards = [without_a_match(guard, *KEYS[name]) for guard in right.guards]
        return wrong.guards != right.guards and any(
            [verdict.event for verdict in right.play(kind, words)]
            != [verdict.event for verdict in wrong.play(kind, words)]
            for kind, words, _ in events_of(story)
        )

    assert any(is_decided_by_it(*story) for story in STORIES.values())


def test_a_verdict_names_what_is_missing_and_the_files_since_the_last_run(project):
    player = Player(project, PUSH_LINT)
    for step in [("edit", "old.go"), ("run", "make lint"), ("edit", "a.go"), ("edit", "web/b.go")]:
        player.play(*step)
    (first,), (second,) = player.play("run", "git push"), player.play("run", "git push")
    assert (first.missing, first.files, first.again, second.again) == (
        ["ran"],
        ["a.go", "web/b.go"],
        False,
        True,
    )
    player.play("edit", "a.go")
    assert not player.play("run", "git push")[0].again


def test_the_branch_is_that_of_the_folder_that_the_call_is_in(project):
    git(project, "commit", "-q", "--allow-empty", "-m", "Start")
    git(project, "worktree", "add", "-qb", "topic", str(project / ".trees" / "one"))
    git(project, "init", "-qb", "main", "vendored")
    player = Player(project, "[{command: git commit, branch: main}, {path: '*', branch: main}]")
    assert not player.play("run", "cd .trees/one && git commit")
    assert not player.play("edit", ".trees/one/a.go")
    assert not player.play("run", "git -C vendored commit")
    assert player.play("run", "git commit")


def test_the_state_does_not_grow_with_the_conversation(project):
    player = Player(project, FINISH_LINT)
    for number in range(300):
        player.play("edit", f"package{number}/file.go")
        player.play("finish", "Done.")
    assert len(json.dumps(player.state.to_json())) < 600


def test_after_damage_no_need_is_held_against_the_agent_until_the_next_prompt(project):
    player = Player(project, "{command: git rebase, needs: {ran: gh pr view}, action: deny}")
    player.state = GuardState(damaged=True)
    assert not player.play("run", "git rebase main")
    player.play("prompt", "")
    assert player.play("run", "git rebase main")


def test_an_edit_that_failed_arms_nothing(project):
    player = Player(project, FINISH_LINT)
    use = ToolUse(*call_of("edit", "a.go", project), str(project))
    player.engine(player.guards).after(use, ok=False)
    assert not player.play("finish", "Done.")


def test_one_call_brings_three_reminders_and_the_next_brings_the_rest(project):
    (guard,) = parse_guards({"command": "npm", "action": "remind"})
    engine = Engine([guard.for_lesson(f"lesson_{n}") for n in range(5)], Surroundings(str(project)))
    use = ToolUse("Bash", {"command": "npm ci"}, str(project))
    spoken = [sum(verdict.event != QUIET for verdict in engine.before(use)) for _ in range(3)]
    assert spoken == [3, 2, 0]
