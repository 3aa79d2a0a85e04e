"""What a command leaves for the hooks to show, so that the model never retypes a list.

The command stores the forms, and has the model call the host's picker with a stand-in question that names the
plan. A hook puts the forms in its place. Hooks import this, so it needs only the standard library.
"""

import os
import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from learning.base.home import home_path
from learning.base.store import read_json, write_json, write_private
from learning.base.strings import fold
from learning.hosts.questions import AskedQuestion

# The most that a picker takes. Lengths are in UTF-16 units.
MAX_FORMS = 4
MAX_OPTIONS = 4
MAX_QUESTION = 2000
MAX_NOTICE = 9900

_PLAN_NAME = re.compile(r"\bafterword:([0-9a-f]{8})\b")


class Form(NamedTuple):
    """One question of the picker, before it is put into the user's language."""

    body: str  # what it is about
    asks: str  # the key of a sentence in `languages.json`
    answers: Sequence[str] = ()  # keys of labels, of which the user picks one
    items: Sequence[tuple[str, str]] = ()  # labels as they are, each with a description; they come first
    tab: str = "afterword"
    is_abridged: bool = False  # the rest is in the notice
    hint: str = ""  # the key of a sentence on what can be typed instead
    usual: str = ""  # the numbers that a yes takes, if the hint names them

    def question(self, language: str) -> AskedQuestion:
        """With only items to choose from, the user may tick several."""
        above = wording("above", language) if self.is_abridged else ""
        hint = wording(self.hint, language).format(usual=self.usual) if self.hint else ""
        options = dict(self.items)
        for answer in self.answers:
            options[wording(answer, language)] = ""
        text = "\n".join(filter(None, [self.body, above, wording(self.asks, language), hint]))
        return AskedQuestion(text, options, self.tab, is_multiple=not self.answers)


class Showing(NamedTuple):
    """One call of the picker, and the notice above it that holds what a small screen would cut off."""

    forms: Sequence[Form]
    notice: str = ""


@cache
def languages() -> dict[str, dict[str, dict[str, str]]]:
    """The picker's own words, by language. A label's key is the typed reply that it stands for."""
    return dict(read_json(os.path.join(os.path.dirname(__file__), "languages.json"), {}))


def wording(key: str, language: str) -> str:
    """A label or a sentence. `language` is a code, such as "ja" or "pt-BR"; an unknown one gets English."""
    code = language.strip().lower().replace("_", "-").partition("-")[0]
    words = languages().get(code) or languages()["en"]
    return words["labels"].get(key) or words["sentences"][key]


def as_reply(answer: str) -> str:
    """The typed reply that a label stands for, in whichever language. Other words stay as they are."""
    typed = fold(answer.strip().rstrip(".。!！"))
    for words in languages().values():
        for reply, label in words["labels"].items():
            if typed == fold(label):
                return reply
    return answer


def length_of(text: str) -> int:
    return len(text.encode("utf-16-le", "replace")) // 2


def stand_in(plan_id: str, language: str = "") -> AskedQuestion:
    """What the model is to ask. The user sees it only if no hook runs, and then no answer saves anything."""
    return AskedQuestion(f"afterword:{plan_id}", {"Show it": "", "Cancel": ""}, language or "<language>")


def plans_named(text: str) -> list[str]:
    return list(dict.fromkeys(_PLAN_NAME.findall(text)))


def leave(plan_id: str, showing: Showing) -> None:
    forms = [form._asdict() for form in showing.forms]
    write_json(_path(plan_id, "showing"), {"forms": forms, "notice": showing.notice})


def left_for(plan_id: str) -> Showing:
    """With no forms if there is no such plan."""
    stored = read_json(_path(plan_id, "showing"), {})
    return Showing([Form(**form) for form in stored.get("forms", [])], stored.get("notice", ""))


def joined(showings: Sequence[Showing]) -> Sequence[Form]:
    """The forms for one call. Several plans that each want a yes become one question; others give none."""
    if len(showings) == 1:
        return showings[0].forms
    if not all(len(showing.forms) == 1 and "no" in showing.forms[0].answers for showing in showings):
        return []
    forms = [showing.forms[0] for showing in showings]
    body = "\n".join(form.body for form in forms)
    return [Form(body, "go", ("yes", "no"), is_abridged=any(form.is_abridged for form in forms))]


def note_opened(plan_id: str) -> None:
    """The transcript keeps no question that the user has dismissed, so this says that it was the real one."""
    write_private(_path(plan_id, "opened"), b"")


def was_opened(plan_id: str) -> bool:
    return os.path.exists(_path(plan_id, "opened"))


def _path(plan_id: str, ending: str) -> str:
    return home_path("plans", f"{plan_id}.{ending}")
