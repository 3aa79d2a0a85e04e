"""Build the evidence bundle that all the analysts of one run read.

It holds what an analyst would ask git, too: analysts read untrusted text, and have no shell.
"""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from learning.base.command_lock import command_lock
from learning.base.errors import AfterwordError
from learning.base.git import GitError, ask_git, git
from learning.base.home import ensure_home, home_path, project_key
from learning.base.strings import clip, count, one_line, slugify
from learning.doclint.survey import Survey, survey_docs
from learning.documents.places import page_folders
from learning.documents.reader import read_documents
from learning.hosts.access import Access
from learning.hosts.project import Project
from learning.index.authorship import Authorship
from learning.recall.full_text import NOT_QUOTED
from learning.text.inert import visible
from learning.workflows.learn_plan.bundle import Bundle
from learning.workflows.learn_plan.landed_work import (
    MAX_PER_FILE,
    PLAIN,
    Diff,
    Unknown,
    Work,
    find_work,
    read_diff,
    readable,
    readable_patches,
    withheld_from_model,
)
from learning.workflows.learn_plan.manifest import (
    FILE_NAME,
    Category,
    Manifest,
    Render,
    RenderedSession,
    Source,
    Status,
)
from learning.workflows.learn_plan.plan_choice import PlanChoice, approved_plan, plan_from_file, stretches
from learning.workflows.learn_plan.ties import (
    Clues,
    TiedConversation,
    read_conversation,
    tie_by_lines,
)

_MOST_LISTED = 8
_MAX_FOREIGN_TITLE = 80

_LOG = ("--literal-pathspecs", "log", "--no-show-signature", "--no-color", "--date=short")
_MOST_FILES = 40
_MOST_COMMITS = 50
_EARLIER_COMMITS = 8


def gather(
    project: Project, name: str | None, base: str | None, plan_file: Path | None, sessions: Sequence[str]
) -> Manifest:
    """Build the bundle, in place of an earlier one for the same plan."""
    work = find_work(project.worktree, name, base)
    given = plan_from_file(project, plan_file) if plan_file else None
    diff = None
    branch = ""
    if isinstance(work, Work):
        diff = read_diff(project.worktree, work)
        branch = work.branch
    clues = Clues(diff, branch, _ending(project, plan_file))
    conversations = _conversations(project, clues, sessions)
    plan = given or approved_plan(conversations, clues)
    survey = _inventory(project)

    title, plan_id = _identity(plan, diff, conversations)
    ensure_home()
    bundle = Bundle(
        Path(home_path("bundles", f"{project_key(project.worktree)[-8:]}-{plan_id}")), Access(project.launch)
    )
    with command_lock(home_path("locks", "bundles")):
        bundle.clear()
        parts = stretches(conversations, plan, clues.branch)
        rendered = [session for stretch in parts for session in bundle.render(stretch)]
        sources = [
            _plan_source(bundle, plan),
            _diff_source(bundle, work, diff),
            _planning_source(rendered, plan),
            _implementation_source(rendered, conversations),
            _docs_source(survey),
        ]
        if diff and diff.files and isinstance(work, Work):
            _write_history(bundle, project.worktree, work, diff.files)
        _write_fates(bundle, project.worktree, survey)
        is_empty = all(source.status == "missing" for source in sources[:-1])
        manifest = Manifest(
            skipped=is_empty,
            skip_reason="There is no plan, diff or conversation to learn from." if is_empty else None,
            plan_id=plan_id,
            title=title,
            root=str(project.worktree),
            bundle_dir=str(bundle.folder),
            sources=sources,
            existing_docs=survey.docs,
            docs_findings=survey.findings,
            render=Render(sessions=rendered),
        )
        manifest.store(FILE_NAME, manifest)
    return manifest


def _inventory(project: Project) -> Survey:
    """Survey the docs for the analysts. As in recall, a page from a clone or a pull is named, not quoted."""
    survey = survey_docs(project, for_model=True)
    foreign = _foreign_pages(project, [doc.path for doc in survey.docs])
    for number, doc in enumerate(survey.docs):
        if doc.path in foreign:
            survey.docs[number] = replace(doc, title=clip(doc.title, _MAX_FOREIGN_TITLE), snippet=NOT_QUOTED)
    groups = survey.findings.duplicate_groups
    for number, group in enumerate(groups):
        if foreign.issuperset(group.docs):
            key = clip(group.key, _MAX_FOREIGN_TITLE) if group.basis == "title" else NOT_QUOTED
            groups[number] = replace(group, key=key)
    return survey


def _foreign_pages(project: Project, names: list[str]) -> set[str]:
    """Those of the docs that are pages of learnings, and say what they are for in someone else's words."""
    authorship = Authorship(project)
    foreign = set()
    for kind, folder in page_folders(project.worktree).items():
        for name in names:
            path = project.worktree / name
            if not path.is_relative_to(Path(folder).resolve()):
                continue
            for page in read_documents([path], project, []):
                own = one_line(authorship.own_text(kind, page))
                if not all(part in own for part in page.purpose.split("; ")):
                    foreign.add(name)
    return foreign


def _conversations(project: Project, clues: Clues, named: Sequence[str]) -> list[TiedConversation]:
    conversations = []
    for path in project.transcripts():
        with suppress(OSError):  # the client deletes old transcripts at any time
            conversations.append(read_conversation(path, clues))
    if clues.diff:
        tie_by_lines(conversations, project.worktree, clues.diff)
    for start in named:
        matches = [each for each in conversations if start and each.id.startswith(start)]
        if len(matches) != 1:
            raise AfterwordError(
                f"{start!r} matches {count(len(matches), 'conversation')} of this project",
                "Give an id as `afterword evidence` lists it.",
            )
        matches[0].tie = "named with --session"
    return sorted(conversations, key=lambda conversation: conversation.started)


def _ending(project: Project, plan_file: Path | None) -> str:
    """How the plan file's path ends, in whichever worktree a conversation wrote it."""
    if plan_file is None:
        return ""
    path = plan_file.resolve()
    if path.is_relative_to(project.worktree):
        path = path.relative_to(project.worktree)
    return path.as_posix().lstrip("/")


def _identity(plan: PlanChoice, diff: Diff | None, conversations: list[TiedConversation]) -> tuple[str, str]:
    """A title, and an id that is the same for this plan on any day and in any clone."""
    named = _title(plan.text)
    key = one_line(plan.text)
    if diff:
        named = named or _title(visible(diff.subject))
        key = key or diff.first_commit
    named = named or "Untitled work"
    key = key or next((each.id for each in conversations if each.tie), "")
    return named, f"{slugify(named, 32, 'plan')}-{hashlib.sha256(key.encode()).hexdigest()[:10]}"


def _title(text: str) -> str:
    heading = re.search(r"^#+ +(.+)", text, re.MULTILINE)
    return clip(one_line(heading[1] if heading else text.partition("\n")[0]), 80)


def _source(
    category: Category, label: str, status: Status, detail: str, artifact: str | None = None
) -> Source:
    return Source(
        category=category, label=visible(label), status=status, detail=visible(detail), artifact=artifact
    )


def _plan_source(bundle: Bundle, plan: PlanChoice) -> Source:
    if plan.text:
        return _source("plan", "plan", "found", plan.origin, bundle.write("plan-body.md", plan.text))
    rivals = [
        f'{bundle.write(f"plan-candidates/{number}.md", text)} ("{_title(text)}")'
        for number, text in enumerate(plan.rivals[:_MOST_LISTED], 1)
    ]
    if listed := rivals + plan.rival_files[:_MOST_LISTED]:
        return _source("plan", "plan", "ambiguous", f"it could be {', '.join(listed)}; choose with --plan")
    return _source("plan", "plan", "missing", "none was approved for this work; give a file with --plan")


def _diff_source(bundle: Bundle, work: Work | Unknown, diff: Diff | None) -> Source:
    if isinstance(work, Unknown):
        return _source("pr", "diff", "ambiguous" if work.is_ambiguous else "missing", work.reason)
    if not diff or not diff.files:
        return _source("pr", work.label, "missing", f"{work.label} changes no file")
    bundle.write("commits.txt", diff.log)
    return _source(
        "pr", work.label, "found", f"{work.label}, {diff.summary}", bundle.write("pr.diff", diff.text)
    )


def _planning_source(rendered: list[RenderedSession], plan: PlanChoice) -> Source:
    if sessions := [session for session in rendered if session.role == "planning"]:
        detail = ", ".join(each.source[:8] for each in sessions if not each.source.startswith("agent-"))
        return _source("planning-session", "planning", "found", detail, sessions[0].chunk_paths[0])
    if plan.rivals:
        return _source("planning-session", "planning", "ambiguous", "it depends on which plan is meant")
    return _source("planning-session", "planning", "missing", "no conversation here made the plan")


def _implementation_source(rendered: list[RenderedSession], conversations: list[TiedConversation]) -> Source:
    category: Category = "implementation-session"
    sessions = [session for session in rendered if session.role == "implementation"]
    used = {session.source for session in sessions}
    found = ", ".join(f"{each.id[:8]} ({each.tie})" for each in conversations if each.id in used)
    suspects = [each for each in conversations if each.doubt and not each.tie][-_MOST_LISTED:]
    listed = ", ".join(f"{each.id[:8]} ({each.started[:10]}, {each.doubt})" for each in suspects)
    doubt = f"{listed} may be part of it; add one with --session"
    if sessions:
        if suspects:
            found += f"; left out: {doubt}"
        return _source(category, "implementation", "found", found, sessions[0].chunk_paths[0])
    if suspects:
        return _source(category, "implementation", "ambiguous", doubt)
    return _source(category, "implementation", "missing", "nothing ties a conversation here to this work")


def _docs_source(survey: Survey) -> Source:
    if not survey.docs:
        return _source("existing-docs", "docs", "missing", "the project has no Markdown docs")
    detail = f"{count(len(survey.docs), 'doc')}: {survey.findings}"
    if survey.problems:
        detail += f"; {len(survey.problems)} not fully read, see `afterword docs`"
    return _source("existing-docs", "docs", "found", detail)


def _write_history(bundle: Bundle, root: Path, work: Work, files: Iterable[str]) -> None:
    """Write the work commit by commit, its files' earlier logs, and those files as they landed."""
    names = sorted(files)[:_MOST_FILES]
    steps = (f"-{_MOST_COMMITS}", "--reverse", "--no-merges", "--format=commit %h %ad %s", "--patch", *PLAIN)
    patches = git(root, "-c", "core.bigFileThreshold=8m", *_LOG, *steps, f"{work.base}..{work.tip}", "--")
    bundle.write("history/steps.diff", "".join(text for text, _ in readable_patches(root, patches)))
    bundle.write("history/earlier.txt", "\n".join(_earlier(root, work, name) for name in names))
    obstacle_to = withheld_from_model(root)
    for name in _unlike_today(root, work, names):
        if not obstacle_to(name) and (text := _as_landed(root, work, name)):
            # With another ending, so that no client takes a copy for an instruction file.
            bundle.write(f"history/landed/{name}.txt", text)


def _write_fates(bundle: Bundle, root: Path, survey: Survey) -> None:
    """For each file that a doc names and that is gone, the commit that deleted it or moved it."""
    gone = {stale.pointer.partition(":")[0] for stale in survey.findings.stale_pointers}
    fates = []
    for name in sorted(gone)[:_MOST_FILES]:
        if commit := ask_git(root, *_LOG, "-1", "--diff-filter=D", "--format=%h", "--", name):
            shown = git(
                root, *_LOG, "-1", "--format=%h %ad %s", "--name-status", "--find-renames", commit, "--"
            )
            subject, *changes = shown.split("\n")
            fates += [subject, *(f"  {line}" for line in changes if name in line.split("\t"))]
    if fates:
        bundle.write("history/gone.txt", readable("\n".join(fates)))


def _earlier(root: Path, work: Work, name: str) -> str:
    log = ask_git(
        root, *_LOG, f"-{_EARLIER_COMMITS}", "--format=%h %ad %s%n%w(0,4,4)%b", work.base, "--", name
    )
    return readable(f"## {name}\n\n{log or 'New in this work.'}\n")


def _unlike_today(root: Path, work: Work, names: list[str]) -> list[str]:
    """The files that differ now from how they landed: on another branch, or changed since."""
    compare = ("--literal-pathspecs", "diff-tree", "-r", "--name-only", "-z", work.tip, "HEAD", "--")
    differing = ask_git(root, *compare, *names).split("\0")
    return [name for name in differing if name and ".." not in name.split("/")]


def _as_landed(root: Path, work: Work, name: str) -> str:
    """A file's text as it landed, or "" if it was deleted, is a submodule, or is large or binary."""
    try:
        if int(git(root, "cat-file", "-s", f"{work.tip}:{name}")) > MAX_PER_FILE:
            return ""
        text = git(root, "cat-file", "blob", f"{work.tip}:{name}")
    except GitError:
        return ""
    return "" if "\0" in text else readable(text)
