"""Point a plain request for prose to the rules that the writer has taught."""

from __future__ import annotations

import re
from pathlib import Path

from learning.hosts.hook import HookCall
from learning.workflows.prose.locations import data_path

_KINDS = (
    "post|blog|essay|article|newsletter|e-?mail|letter|story|speech|announcement|op-ed|column|chapter|"
    "poem|bio|tweet|memo|piece|artículo|ensayo|correo|carta|boletín|cuento|relato|discurso"
)
_VERBS = r"(?:re-?)?(?:write|draft)|compose|rework|escr[ií]b\w+|red[aá]ct[ae](?:me|r)?"
_LINKS = "about|on|for|to|from|in|of|with|that|which|where|and|sobre|para|acerca|de|en|que"
# The kind must be what is written, and end its phrase: "write an email validator" and "write tests for
# the post" ask for code.
_REQUEST = rf"""\b(?:{_VERBS})\s+ (?:(?:me|us|up)\s+)* (?:(?!(?:{_LINKS}|out)\s)[\w'’,-]+\s+){{0,5}}
    (?:KINDS)s? (?= \s*(?:$|[:,;?!\n]|\.(?!\w)) | \s+(?:(?:{_LINKS}|a)\b|\w+ing\b) )"""
_MAX_PROMPT = 2_000  # characters at each end; between them is pasted material
_MAX_FRONTMATTER = 2_000
_MAX_TRIGGER_WORDS = 3
_POINTER = (
    "afterword: the user has writing rules of their own. For prose in their voice, use the skill "
    "/prose-craft, or if you lack it, follow `afterword prose rules`."
)


def point_to_rules(call: HookCall) -> None:
    """Tell the model in one line. Which voice fits, and whether one does, is for it to judge."""
    prompt = call.prompt
    if prompt.startswith("/") or "prose-craft" in prompt:
        return
    ends = f"{prompt[:_MAX_PROMPT]}\n{prompt[-_MAX_PROMPT:]}"
    if not re.search(_VERBS, ends, re.IGNORECASE):
        return
    registers = [path for path in data_path("registers").glob("*.md") if path.is_file()]
    if not (registers or data_path("overrides.yaml").exists()):
        return
    if asks_for_prose(ends, [kind for path in registers for kind in _kinds_for(path)]):
        call.tell_model(_POINTER)


def asks_for_prose(prompt: str, own_kinds: list[str]) -> bool:
    """Whether the prompt asks for a common kind of writing, or for one of the writer's own."""
    request = _REQUEST.replace("KINDS", "|".join([_KINDS, *own_kinds]))
    return bool(re.search(request, prompt, re.IGNORECASE | re.VERBOSE))


def _kinds_for(register: Path) -> list[str]:
    """The last word of each of a register's `triggers`, less a plural's s. Hooks have no YAML parser."""
    with open(register, encoding="utf-8-sig", errors="replace") as file:
        triggers = re.search(r"^triggers:(.*(?:\n\s*- .*)*)", file.read(_MAX_FRONTMATTER), re.I | re.M)
    if not triggers:
        return []
    # A trigger of more words describes an occasion, and does not end on a kind of writing.
    phrases = [re.findall(r"\w+", phrase) for phrase in re.split(r"[,\n]", triggers[1])]
    return [words[-1].removesuffix("s") for words in phrases if 0 < len(words) <= _MAX_TRIGGER_WORDS]
