"""What it takes for a convention to become a rule, and for a workflow to become a skill."""

from __future__ import annotations

import re
from collections.abc import Iterable

from learning.text.words import plain

SKILL_INSTANCES = 2

_CODE = re.compile(r"`[^`]*`|\"[^\"]*\"|“[^”]*”")
_ABSOLUTE = re.compile(r"(?<![\w./=-])(?:always|never)(?![\w/=-])", re.IGNORECASE)
_REASON = re.compile(r"[,;:—–-]?\s+(?:because|since|so that|as otherwise|otherwise)\b|[.!](?=\s+[A-Z])")
# These weaken an instruction, but are ordinary in its reason: "never X, because it may fail".
_HEDGE_IN_RULE = r"""may|might|could|usually|generally|typically|normally|mostly|often|sometimes|occasionally|
    probably|possibly|likely|seems?|appears?\ to|tends?\ to|ideally|preferably|consider|try\ (?:not\ )?to|
    try\ (?:always|never)|aim\ to|unless|except|rarely|in\ general|more\ or\ less|(?<!always\ )prefer"""
_HEDGE_ANYWHERE = r"""maybe|perhaps|(?:i|we)\ (?:think|guess|believe|suspect)|not\ sure|
    for\ (?:now|the\ moment)|in\ most\ cases|most\ of\ the\ time|rule\ of\ thumb|
    (?:if|when|where|whenever|wherever)\ (?:at\ all\ )?(?:possible|practical|feasible|convenient|you\ can)|
    makes\ sense|(?:with\ (?:some|a\ few)|there\ are)\ exceptions|
    (?:almost|nearly|not|n't|practically|virtually|pretty\ much)\ (?:always|never)"""
_IN_RULE = re.compile(rf"(?<![\w-])(?:{_HEDGE_IN_RULE})(?![\w-])", re.IGNORECASE | re.VERBOSE)
_ANYWHERE = re.compile(rf"(?:\b|(?=n't))(?:{_HEDGE_ANYWHERE})\b", re.IGNORECASE | re.VERBOSE)
_EXCEPTION = re.compile(r"\b(?:unless|except)\b", re.IGNORECASE)


def split_reason(text: str) -> tuple[str, str]:
    """The instruction, up to the end of its always or never clause, and the reason that follows."""
    masked = _CODE.sub(lambda code: "x" * len(code[0]), text)
    absolute = _ABSOLUTE.search(masked)
    reason = _REASON.search(masked, absolute.end() if absolute else 0)
    if not reason:
        return text, ""
    why = re.sub(r"^[\s.!,;:—–-]*(?:(?:because|since)\s+(?!of\b))?", "", text[reason.start() :])
    return text[: reason.start()] + ".", why


def is_plainly_a_rule(text: str) -> bool:
    """Whether it says always or never, in English and with no hedge.

    This only finds rules to propose. It never overrules the model, which reads any language.
    """
    prose = " ".join(_CODE.sub("x", text).replace("’", "'").split())
    if not _ABSOLUTE.search(prose):
        return False
    rule, reason = split_reason(prose)
    if _ANYWHERE.search(prose) or _IN_RULE.search(rule) or _EXCEPTION.search(reason):
        return False
    if _ABSOLUTE.search(reason):  # a further rule, which has to hold up too
        return len(reason) >= 1000 or is_plainly_a_rule(reason)
    return not rule.endswith("?")


def why_not_a_skill(instances: Iterable[str]) -> str:
    """What keeps a workflow that was seen on these occasions from being a skill; '' if nothing does."""
    seen = len({plain(instance) for instance in instances} - {""})
    if seen >= SKILL_INSTANCES:
        return ""
    return f"a skill needs {SKILL_INSTANCES} different instances, and it has {seen}"
