"""Where does a push go? `git push` and `git push -u origin HEAD` leave the branch, or the remote, unsaid."""

from __future__ import annotations

import os

from learning.base.git import ask_git
from learning.shell.steps import Step

_WITH_VALUE = ("-o", "--push-option", "--repo", "--receive-pack", "--exec")
_EVERY_BRANCH = frozenset(("--all", "--branches", "--mirror"))
_NAMES_THE_BRANCH = ("--show-current", "--abbrev-ref", "symbolic-ref")  # in a command that is substituted


def spelled_out(step: Step, branch: str) -> list[str]:
    """The words of a push made on `branch`, with its remote and each branch that it pushes to named."""
    flags = []
    operands = []
    for before, word in zip(step.git, step.git[1:]):
        if word.startswith("-") or before in _WITH_VALUE:
            flags.append(word)
        else:
            operands.append(step.expand(word))
    remote = operands[0] if operands else _default_remote(branch, step.folder)
    refspecs = [_with_branch(refspec, branch) for refspec in operands[1:]]
    if _EVERY_BRANCH.intersection(flags):
        refspecs = [branch, *_branches(step.folder)]
    elif not refspecs and "--tags" not in flags:
        refspecs = _default_refspecs(remote, branch, step.folder)
    return ["git", "push", remote, *filter(None, refspecs), *flags]


def _with_branch(refspec: str, branch: str) -> str:
    """The refspec with the branch's name, if it stands for the current branch."""
    name = refspec.lstrip("+")
    asks_git = name.startswith(("$(", "`")) and name.endswith((")", "`"))
    if name in ("HEAD", "@") or (asks_git and any(sign in name for sign in _NAMES_THE_BRANCH)):
        return refspec.removesuffix(name) + branch
    return refspec


def _default_remote(branch: str, folder: str) -> str:
    settings = _settings(folder)
    for name in (f"branch.{branch}.pushremote", "remote.pushdefault", f"branch.{branch}.remote"):
        if name in settings:
            return settings[name]
    return "origin"


def _default_refspecs(remote: str, branch: str, folder: str) -> list[str]:
    settings = _settings(folder)
    if configured := settings.get(f"remote.{remote}.push"):
        return [branch if "*" in configured else _with_branch(configured, branch)]
    mode = settings.get("push.default")
    if mode in ("upstream", "tracking"):
        return [settings.get(f"branch.{branch}.merge", branch)]
    if mode == "matching":
        return _branches(folder)
    return [branch]


def _settings(folder: str) -> dict[str, str]:
    settings = {}
    for line in _ask(folder, "config", "--get-regexp", r"^(push|remote|branch)\."):
        name, _, value = line.partition(" ")
        settings[name] = value
    return settings


def _branches(folder: str) -> list[str]:
    return _ask(folder, "for-each-ref", "--format=%(refname)", "refs/heads")


def _ask(folder: str, *arguments: str) -> list[str]:
    """Git's answer. The folder may be unknown, yet to be made or, in a replay, gone."""
    if not os.path.isdir(folder):
        return []
    return ask_git(folder, *arguments).splitlines()
