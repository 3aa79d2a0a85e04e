"""The grammar of a choice from a list. Every word has to belong to a clause, or the reply is `Unclear`.

Clauses are patterns over the kinds of the words, which `reply_words` lists.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from learning.consent.choices import Amendment, Unclear
from learning.consent.reply_words import Token

# An ordinal needs a comma or "and" beside it: "do 2 first" does not choose number 1.
_SEVERAL = r"(?:n+|o)(?:[,&]+(?:n+|o))*"
_GROUP = rf"{_SEVERAL}(?![no]|f*s)"  # the 2 of "skip 1, 2 global" belongs to the next clause
_JOINED = r"[no](?:&[no])*"
_BETWEEN_CLAUSES = re.compile(r"[,.]*(?:&+(?=.)|b(?=[,ptdwxjhmsif]|[no]f*s))?[,.]*")
_ANSWER = re.compile(rf"(?:(?P<yes>{_GROUP})\.?[yt]|(?P<no>{_JOINED})\.?[Nd])[,&.]*")


@dataclass
class Selection:
    taken: set[int] = field(default_factory=set)
    left_out: set[int] = field(default_factory=set)
    amended: list[tuple[frozenset[int], Amendment]] = field(default_factory=list)  # no numbers: any that fit
    agreed: bool = False  # it holds a yes
    everything: bool = False  # "all", or "drop low"
    nothing: bool = False
    keeps_rest: bool = False
    drops_rest: bool = False  # or says "only"
    implies_rest: bool = False  # "skip 2" takes the others; "not 2" says nothing about them
    verbs: dict[str, set[int]] = field(default_factory=dict)  # the items that each verb was said of

    @property
    def says_something(self) -> bool:
        return bool(self.taken or self.left_out or self.amended or self.everything or self.keeps_rest)


def select(words: list[Token]) -> Selection:
    return _Parser(words).run()


class _Parser:
    def __init__(self, words: list[Token]) -> None:
        self.words = words
        self.kinds = "".join(word.kind for word in words)
        self.selection = Selection()
        self.previous = ""  # the last clause that chose anything: all, numbers, take or drop
        self.clauses = (
            (rf"p?(?:[mt]{_SEVERAL}|[mt]?(?:{_JOINED}|a)?)i?f*j?s(?:&?s)*(?:f(?:{_GROUP}|a))?", self._amend),
            (r"y+", self._agree),
            (r"^N[,.]*(?=p?t?[jh])", self._ignore),
            (rf"^(?:N[,.]*)?(?:p?t?z|p?da)[,.]*[xb]{_GROUP}", self._take_only),
            (r"^(?:N[,.]*)?(?:N|p?t?z|p?da)(?=[,.]*$)", self._take_none),
            (r"p?j?tr|ry", self._keep_rest),
            (r"p?[dw]r|rN", self._drop_rest),
            (r"p?j?t?a", self._take_all),
            (r"p?t?h", self._drop_band),
            (r"p?j?[dxbw]l(?:[,&]l)*", self._drop_band),
            (rf"p?j?[dxb]j?{_GROUP}(?!y)", self._drop),
            (rf"w{_JOINED}(?![noy])", self._drop),
            (rf"p?(?:jt?|tj){_GROUP}", self._take_only),
            (rf"p?t?{_GROUP}j(?=[,.]|$)", self._take_only),
            (rf"p?t?{_GROUP}", self._take),
        )

    def run(self) -> Selection:
        if self._answers_one_by_one():
            return self.selection
        position = len(self.kinds) - len(self.kinds.lstrip(",."))
        while position < len(self.kinds):
            for pattern, act in self.clauses:
                if clause := re.compile(pattern).match(self.kinds, position):
                    act(self.words[clause.start() : clause.end()])
                    break
            else:
                raise Unclear(f'it is not plain what "{self.words[position].text}" applies to')
            gap = _BETWEEN_CLAUSES.match(self.kinds, clause.end())
            position = gap.end() if gap else clause.end()
        return self.selection

    def _answers_one_by_one(self) -> bool:
        """As in "1 yes 2 no 3 yes"."""
        answers = list(_ANSWER.finditer(self.kinds))
        if not answers or "".join(answer[0] for answer in answers) != self.kinds:
            return False
        for answer in answers:
            numbers = self._named(self.words[answer.start() : answer.end()])
            (self.selection.taken if answer["yes"] else self.selection.left_out).update(numbers)
        if both := self.selection.taken & self.selection.left_out:
            raise Unclear(f"it says both yes and no to number {min(both)}")
        return True

    def _named(self, clause: list[Token]) -> set[int]:
        numbers = {number for word in clause for number in word.numbers}
        for word in clause:
            if word.kind in "td":
                self.selection.verbs.setdefault(word.text, set()).update(numbers)
        return numbers

    def _ignore(self, clause: list[Token]) -> None:
        """The "no" of "no, just 1"."""

    def _agree(self, clause: list[Token]) -> None:
        self.selection.agreed = True

    def _amend(self, clause: list[Token]) -> None:
        numbers = frozenset(self._named(clause))
        self.selection.amended += [(numbers, word.amendment) for word in clause if word.amendment]
        if "t" in _kinds(clause):
            self.selection.taken |= numbers

    def _take_all(self, clause: list[Token]) -> None:
        if self.selection.taken or self.selection.left_out:
            raise Unclear("it says both all and some")
        self._named(clause)
        self.selection.everything, self.previous = True, "all"

    def _take_none(self, clause: list[Token]) -> None:
        self._named(clause)
        self.selection.nothing = True

    def _keep_rest(self, clause: list[Token]) -> None:
        self._named(clause)
        self.selection.keeps_rest, self.previous = True, "all"

    def _drop_rest(self, clause: list[Token]) -> None:
        self._named(clause)
        self.selection.drops_rest, self.previous = True, "drop"

    def _take_only(self, clause: list[Token]) -> None:
        if self.selection.taken:
            raise Unclear('it names other items besides the "only" ones')
        self._take([word for word in clause if word.kind != "a"])
        self.selection.drops_rest = True

    def _take(self, clause: list[Token]) -> None:
        numbers, has_verb = self._named(clause), clause[0].kind not in "no"
        if self.previous == "drop" and not has_verb:
            raise Unclear(f"number {min(numbers)} may be one to save or one to leave out")
        if both := numbers & self.selection.left_out:
            raise Unclear(f"it both saves and leaves out number {min(both)}")
        if self.previous == "all" and self.selection.everything:
            raise Unclear("it says both all and some")
        self.selection.taken |= numbers
        self.previous = "take" if has_verb else "numbers"

    def _drop_band(self, clause: list[Token]) -> None:
        self._check_exception(clause)
        self.selection.left_out |= self._named(clause)
        self.selection.everything |= not self.selection.taken
        self.previous = "drop"

    def _drop(self, clause: list[Token]) -> None:
        self._check_exception(clause)
        numbers, kinds, taken = self._named(clause), _kinds(clause), self.selection.taken
        if "b" in kinds and self.previous != "all" and not numbers <= taken:
            raise Unclear('it does not say what "but" takes away from')
        if taken and taken <= numbers:
            raise Unclear(f"it both saves and leaves out number {min(taken)}")
        # In "1, skip 2, 3" and "skip 2, 1 and 3", the comma may end what is skipped.
        firsts = [min(word.numbers) for word in clause if word.numbers]
        goes_back = "&" in kinds and firsts != sorted(firsts)
        if "," in kinds and (goes_back or (self.previous == "numbers" and not numbers <= taken)):
            raise Unclear(f"number {firsts[-1]} may be one to save or one to leave out")
        self.selection.left_out |= numbers
        self.selection.implies_rest |= "w" not in kinds
        self.previous = "drop"

    def _check_exception(self, clause: list[Token]) -> None:
        """After "skip 1-3", the words "except 2" would save it."""
        if self.previous == "drop" and set(_kinds(clause)) & set("xbw"):
            raise Unclear("it makes an exception to what is left out")


def _kinds(clause: list[Token]) -> str:
    return "".join(word.kind for word in clause)
