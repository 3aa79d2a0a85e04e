"""Whether a command does the job of one that failed, and how much the difference teaches."""

from __future__ import annotations

from learning.signals.calls import UNSANDBOXED
from learning.signals.dodges import destroys, is_dodge
from learning.signals.scripts import Script, action, looks, script_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learning.signals.memory import Failure

# A fix that says something lasting; one that might; and a mended slip or a check that went green.
TEACHES, UNCLEAR, ROUTINE = 0.85, 0.5, 0.25
DODGED = -1.0  # the failure is over, and nothing fixed it
REWORK_WITHIN = 5  # calls; only the very same command counts as a fix after that
_VERBOSITY = ("-v", "-vv", "-q", "--verbose", "--quiet", "--short")
_USAGE = ("usage", "unknown", "unrecognized", "invalid", "illegal", "required", "did you mean")
RIVALS = (
    ("npm", "pnpm", "yarn", "bun", "npx", "bunx", "deno"),
    ("pip", "pip3", "uv", "poetry", "pipenv", "conda", "pdm", "python", "python3", "py"),
    ("make", "just", "task", "mise", "gmake"),
    ("docker", "docker-compose", "podman"),
    ("mvn", "./mvnw", "gradle", "./gradlew"),
)


def as_command_fix(failure: Failure, command: str, script: Script, advice: str) -> float:
    """0 if it is no fix. `advice` is what the user has said since the failure."""
    core = failure["core"]
    if not core:
        return 0
    step = _successor(failure, script, advice)
    if not step:
        return 0
    if is_dodge(script_of(failure["subject"]), core, script, step, _never_ran(failure)):
        return DODGED if any(map(destroys, script.steps)) else 0
    if step == core and failure["prepared"] and destroys(failure["prepared"].split()):
        return DODGED
    return _worth(failure, command, script, step, advice)


def _successor(failure: Failure, script: Script, advice: str) -> list[str]:
    """The step that stands for the one that failed, if there is one."""
    core = failure["core"]
    if any(_essence(step) == _essence(core) for step in script.steps):
        return core
    for step in script.steps if failure["age"] < REWORK_WITHIN else ():
        if looks(step) == looks(core) and _is_rework(failure, step, advice):
            return step
    return []


def _never_ran(failure: Failure) -> bool:
    """A test's own message can read like a usage error, or name a missing file."""
    error = failure["error"].lower()
    return failure["cause"] == "environment" or (_is_miscalled(failure, "") and "fail" not in error)


def _is_miscalled(failure: Failure, advice: str) -> bool:
    """Whether the command was the trouble, and not the code that it ran."""
    return bool(advice) or failure["cause"] != "other" or is_about_usage(failure["error"])


def overlap(first: list[str], second: list[str]) -> float:
    """The share of the smaller list that is also in the other."""
    one, other = set(first), set(second)
    return len(one & other) / min(len(one), len(other)) if one and other else 0


def parts(text: str) -> list[str]:
    return "".join(c if c.isalnum() else " " for c in text[:400].lower()).split()


def _is_rework(failure: Failure, step: list[str], advice: str) -> bool:
    """Whether `step` goes for the same end as the failed command, in another way."""
    core = failure["core"]
    before, after = _operands(core), _operands(step)
    miscalled = _is_miscalled(failure, advice)
    if action(core) == action(step) and not looks(core):
        # A run on other tests, or on fewer, does not show that these pass.
        return set(after) <= set(before) or (miscalled and not failure["edited"])
    if (failure["edited"] and failure["cause"] != "environment") or (_installs(step) and not _installs(core)):
        return False
    if step[0] == core[0] and not looks(core):
        return _is_same_task(action(core)[-1], action(step)[-1])
    if step[0] != core[0] and any(core[0] in rivals and step[0] in rivals for rivals in RIVALS):
        return bool(set(before) & set(after) - {"run"}) or (_installs(step) and _installs(core))
    if step[0] != core[0] and _name(core[0]) in map(_name, after[:4]):  # `pytest`, then `uv run pytest`
        return True
    advised = failure["age"] < 2 and f" {step[0]} " in f" {' '.join(advice.replace('`', ' ').split())} "
    return advised or (miscalled and overlap(before[1:], after[1:]) > 0.5)


def _is_same_task(before: str, after: str) -> bool:
    """`test` and `test:unit` are, and so is one file in two folders; two files are not."""
    if "/" in before or "." in before:
        return _name(before) == _name(after)
    return bool(set(parts(before)) & set(parts(after)))


def _worth(failure: Failure, command: str, script: Script, step: list[str], advice: str) -> float:
    cause, core, prepared = failure["cause"], failure["core"], failure["prepared"]
    if cause in ("slip", "denied"):
        return ROUTINE
    if command.endswith(UNSANDBOXED) != failure["subject"].endswith(UNSANDBOXED):
        return TEACHES
    moved = sorted(script.setting) != sorted(failure["setting"])
    if failure["edited"]:
        ran_it_another_way = step != core or _installs(prepared.split())
        return TEACHES if cause == "environment" and ran_it_another_way else ROUTINE
    if not (moved or step != core or prepared):
        return ROUTINE
    if cause == "environment":
        return TEACHES
    if "/tmp/" in failure["error"]:
        return UNCLEAR  # trouble with a scratch file
    if moved or action(step) != action(core) or (advice and step != core):
        return TEACHES
    # Other arguments alone may just dodge the failing test, unless the error was about them.
    options = {word.partition("=")[0] for word in set(core) ^ set(step) if word.startswith("-")}
    named = {word.strip("'`\".,:()").partition("=")[0] for word in failure["error"].split()}
    return TEACHES if is_about_usage(failure["error"]) or options & named else UNCLEAR


def is_about_usage(error: str) -> bool:
    return any(word in error.lower() for word in _USAGE)


def _essence(step: list[str]) -> list[str]:
    return [word for word in step if word not in _VERBOSITY]


def _operands(step: list[str]) -> list[str]:
    return [step[0], *(word for word in step[1:] if not word.startswith("-"))]


def _installs(step: list[str]) -> bool:
    return step[:1] != ["git"] and any(word in ("install", "add", "i", "ci", "sync") for word in step[1:4])


def _name(path: str) -> str:
    return path.rpartition("/")[2]
