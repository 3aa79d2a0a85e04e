"""Recall: what comes back through the real hook, how fast, and what a large memory costs a save."""

from __future__ import annotations

import json
import re
import shutil
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.measure import REPO, Figure, Process, bare_python, new_project, ratios
from benchmarks.recall_cases import EVERYDAY, UNRELATED, rows
from learning.base.home import home_path
from learning.consent.drafts import new_draft_path
from learning.hosts.project import Project
from learning.index.compile import refresh_index
from learning.index.database import open_index
from learning.recall.cards import MAX_LEARNINGS
from learning.recall.relevance import about_prompt

_LESSON = """---
name: lesson_{id}
description: {description}
metadata: {{type: lesson, status: active}}
applies_when: {phrases}
---

**What happened / Qué pasó:** {what}

**Why it happened / Por qué pasó:** {why}

**How to avoid / Cómo evitar:** {avoid}

**Detection signal / Señal de detección:** {detect}
"""
_MADE_UP = {
    "rationale": "It went wrong once.",
    "what": "The first attempt went wrong, and the user had to point out the cause.",
    "why": "Assumed the usual default without checking how this project works.",
}
Fields = dict[str, Any]


def run(corpus: Path | None) -> Iterator[Figure]:
    if corpus:
        yield from on_real_prompts(corpus)
    yield from _on_made_up_lessons("50 unrelated lessons", UNRELATED, corpus, at_most=2)
    yield from _on_made_up_lessons("10 everyday lessons", EVERYDAY, corpus, at_most=None)
    yield from speed()
    yield from scale()


def on_real_prompts(corpus: Path) -> Iterator[Figure]:
    lessons, prompts = (_lines(corpus / "recall" / f"{name}.jsonl") for name in ("lessons", "prompts"))
    project = _project("real", lessons)
    told = [_hook(project, "UserPromptSubmit", prompt=prompt["text"]).run()[1].stdout for prompt in prompts]
    found = [set(re.findall(r"\(lesson_([\w-]+)\.md\)", reply.decode())) for reply in told]
    yield from _judge("60 lessons, through the hook", [(lessons, found)], prompts, (0.42, 5))
    # The rest spare the hook's start-up, and ask its index.
    tens = [lessons[start::6] for start in range(6)]
    runs = [(ten, _ask(_project(f"ten{n}", ten), [p["text"] for p in prompts])) for n, ten in enumerate(tens)]
    yield from _judge("Six sets of ten of them", runs, prompts, (0.4, 5))
    older = [{**lesson, "applies_when": []} for lesson in lessons]
    found = _ask(_project("older", older), [prompt["text"] for prompt in prompts])
    yield from _judge("The 60 without phrases", [(older, found)], prompts, (None, None))


def speed() -> Iterator[Figure]:
    lessons = _many(1000)
    project = _project("large", lessons)
    failed = {"tool_name": "Bash", "tool_input": {"command": "make"}, "error": lessons[0]["detect"]}
    cases = {
        "Prompt, recall over 1,000 lessons": _hook(project, "UserPromptSubmit", prompt=lessons[350]["title"]),
        "Failure, recall over 1,000 lessons": _hook(project, "PostToolUseFailure", **failed),
    }
    for name, process in cases.items():
        if b"may apply" not in process.run()[1].stdout:
            raise RuntimeError(f"{name}: the hook recalled nothing")
    for name, ratio in ratios(cases, rounds=100).items():
        yield Figure(name, ratio, unit="x")


def scale(sizes: tuple[int, ...] = (10, 1000, 10_000)) -> Iterator[Figure]:
    projects = {size: _project(f"beside{size}", _many(size)) for size in sizes}
    saves = {size: min(_save(project, number) for number in range(3)) for size, project in projects.items()}
    yield Figure(
        "Saving a lesson beside 1,000, against beside 10", saves[1000] / saves[10], at_most=2, unit="x"
    )
    largest = projects[sizes[-1]]
    yield Figure(f"Proposing and saving a lesson beside {sizes[-1]:,}", saves[sizes[-1]], unit="s")
    with (largest.memory / "lesson_0.md").open("a", encoding="utf-8") as page:
        page.write("\nEdited by hand.\n")
    seconds = _hook(largest, "UserPromptSubmit", prompt="go on").run()[0]
    yield Figure(f"The prompt after a hand edit among {sizes[-1]:,}", seconds, unit="s")


def _save(project: Project, number: int) -> float:
    lesson = {
        "category": "lesson",
        "confidence": "high",
        **_made_up(f"Vacuum shard{number} nightly", "Vacuum."),
    }
    draft = new_draft_path()
    draft.write_text(json.dumps({"candidates": [lesson]}), encoding="utf-8")
    started = time.perf_counter()
    plan = _command(project, "propose", str(draft))["plan"]
    if not _command(project, "apply", plan, "--select", "all")["written"]:
        raise RuntimeError("Nothing was saved")
    return time.perf_counter() - started


def _command(project: Project, *arguments: str) -> Any:
    argv = [sys.executable, "-m", "learning", *arguments, "--json"]
    return json.loads(Process(argv, b"", {"PYTHONPATH": str(REPO)}, project.root).run()[1].stdout)


def _on_made_up_lessons(
    name: str, table: str, corpus: Path | None, at_most: float | None
) -> Iterator[Figure]:
    cases = rows(table)
    project = _project(name, [{"id": n, **_made_up(*case[:2])} for n, case in enumerate(cases)])
    for column, kind in ((2, "in its words"), (3, "in other words")):
        found = _ask(project, [case[column] for case in cases])
        right = sum(str(number) in names for number, names in enumerate(found))
        yield Figure(f"{name}: recalled when asked {kind}", 100 * right / len(cases), unit="%")
    if corpus:
        turns = [turn["text"] for turn in _lines(corpus / "turns.jsonl")]
        spoke = sum(map(bool, _ask(project, turns)))
        share, note = 100 * spoke / len(turns), f"{spoke} of {len(turns)}"
        yield Figure(f"{name}: real prompts that recall any", share, at_most=at_most, unit="%", note=note)


def _judge(
    name: str,
    runs: list[tuple[list[Fields], list[set[str]]]],
    prompts: list[Fields],
    targets: tuple[float | None, float | None],
) -> Iterator[Figure]:
    """Each run is a set of lessons, and those of them that each prompt got."""
    due = right = wrong = 0
    for lessons, found in runs:
        saved = {lesson["id"] for lesson in lessons}
        for prompt, names in zip(prompts, found):
            due += len(saved.intersection(prompt["must"]))
            right += len(names.intersection(prompt["must"]))
            wrong += bool(names.difference(prompt["must"], prompt["may"]))
    asked = len(runs) * len(prompts)
    yield Figure(f"{name}: recall", right / due, at_least=targets[0], note=f"{right} of {due}")
    share, note = 100 * wrong / asked, f"{wrong} of {asked}"
    yield Figure(f"{name}: prompts that get a wrong one", share, at_most=targets[1], unit="%", note=note)


def _ask(project: Project, prompts: list[str]) -> list[set[str]]:
    index, found = open_index(str(project.root), str(project.worktree)), []
    for prompt in prompts:
        best = sorted(about_prompt(index, prompt), key=lambda match: -match[0])[:MAX_LEARNINGS]
        found.append({about.name.removeprefix("lesson_") for _, about in best})
    return found


def _made_up(title: str, remedy: str) -> Fields:
    return {
        **_MADE_UP,
        "title": title,
        "avoid": remedy,
        "detect": f"About to do the opposite of this: {title}.",
    }


def _many(size: int) -> list[Fields]:
    cases, lessons = rows(UNRELATED), []
    for number in range(size):
        title, remedy, *phrases = cases[number % len(cases)]
        fields = _made_up(f"{title} in service{number // len(cases)}", remedy)
        lessons.append({"id": number, "applies_when": phrases, **fields})
    return lessons


def _project(name: str, lessons: list[Fields]) -> Project:
    project = Project.at(new_project(name))
    project.memory.mkdir(parents=True)
    for lesson in lessons:
        description = json.dumps(f"{lesson['title']} — {lesson['rationale']}", ensure_ascii=False)
        phrases = json.dumps(lesson.get("applies_when", []), ensure_ascii=False)
        text = _LESSON.format(description=description, phrases=phrases, **lesson)
        (project.memory / f"lesson_{lesson['id']}.md").write_text(text, encoding="utf-8")
    listed = "".join(f"- [{x['title']}](lesson_{x['id']}.md) — {x['rationale']}\n" for x in lessons)
    index = f"# Memory Index\n\n## Lessons / Lecciones\n\n{listed}"
    (project.memory / "MEMORY.md").write_text(index, encoding="utf-8")
    refresh_index(project)
    return project


def _hook(project: Project, event: str, **payload: object) -> Process:
    """The launcher as the client starts it. Each run is the first of its conversation."""
    stdin = json.dumps({"session_id": "bench", "cwd": str(project.root), **payload}).encode()
    env = {"AFTERWORD_PYTHON": str(bare_python()), "CLAUDE_PROJECT_DIR": str(project.root)}
    return Process(
        [REPO / "hooks" / "launch", event],
        stdin,
        env,
        project.root,
        before=lambda: shutil.rmtree(home_path("sessions"), ignore_errors=True),
    )


def _lines(path: Path) -> list[Fields]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]
