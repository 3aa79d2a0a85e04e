"""The grammar of a choice from a list. Every word has to belong to a clause, or the reply is `Unclear`.

A clause is a pattern over kinds of words, which are in capitals. `reply_words` lists their spellings.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from learning.consent.choices import Amendment, Unclear
from learning.consent.reply_words import Token


def _pattern(kinds: str) -> re.Pattern[str]:
    return re.compile(re.sub(r"[A-Z_]{2,}", r"(?:<\g<0>>)", kinds), re.VERBOSE)


_ITEM = "(NUMBERS|ORDINAL)"
_PAUSE = "(COMMA|STOP)*"
_JOINED = f"{_ITEM} (AND {_ITEM})*"
# An ordinal needs a comma or "and" beside it: "do 2 first" does not choose number 1.
_SEVERAL = "(NUMBERS+|ORDINAL) ((COMMA|AND)+ (NUMBERS+|ORDINAL))*"
# The 2 of "skip 1, 2 global" belongs to the next clause.
_ITEMS = f"{_SEVERAL} (?!{_ITEM}|FOR* SETTING)"
_AMENDED = f"((MAKE|TAKE) {_SEVERAL} | (MAKE|TAKE)? ({_JOINED}|ALL)?) IT?"
_NOTHING = "LETS? (TAKE? NONE|DROP ALL)"

# What each clause does, an example, and its form. The first that fits is taken.
_CLAUSES = [
    (action, _pattern(form))
    for action, _example, form in (
        (
            "amend",
            "make 2 global",
            f"LETS? {_AMENDED} FOR* ONLY? SETTING (AND? SETTING)* (FOR ({_ITEMS}|ALL))?",
        ),
        ("agree", "yes", "YES+"),
        ("ignore", "no, (just 1)", f"^NO {_PAUSE} (?=LETS? TAKE? (ONLY|ONLY_HIGH))"),
        ("take_only", "none except 2", f"^(NO {_PAUSE})? {_NOTHING} {_PAUSE} (EXCEPT|BUT) {_ITEMS}"),
        ("take_none", "no, skip all", f"^(NO {_PAUSE})? (NO|{_NOTHING}) (?={_PAUSE}$)"),
        ("keep_rest", "keep the rest", "LETS? ONLY? TAKE REST | REST YES"),
        ("drop_rest", "skip the rest", "LETS? (DROP|NOT) REST | REST NO"),
        ("take_all", "save all", "LETS? ONLY? TAKE? ALL"),
        ("drop_band", "only high", "LETS? TAKE? ONLY_HIGH"),
        ("drop_band", "drop low", "LETS? ONLY? (DROP|EXCEPT|BUT|NOT) LOW ((COMMA|AND) LOW)*"),
        ("drop", "skip 2, 5", f"LETS? ONLY? (DROP|EXCEPT|BUT) ONLY? {_ITEMS} (?!YES)"),
        ("drop", "not 2 and 5", f"NOT {_JOINED} (?!{_ITEM}|YES)"),
        ("take_only", "just 1", f"LETS? (ONLY TAKE?|TAKE ONLY) {_ITEMS}"),
        ("take_only", "1 only", f"LETS? TAKE? {_ITEMS} ONLY (?=COMMA|STOP|$)"),
        ("take", "keep 1 and 3", f"LETS? TAKE? {_ITEMS}"),
    )
]
# Before a bare number, "but" opens a clause of its own, as in "all but 2".
_BETWEEN_CLAUSES = _pattern(f"{_PAUSE} (AND+ (?=.) | BUT (?=.) (?!LOW|ALL|{_ITEMS}))? {_PAUSE}")
_ANSWER = _pattern(f"((?P<yes>{_ITEMS}) STOP? (YES|TAKE) | {_JOINED} STOP? (NO|DROP)) (COMMA|AND|STOP)*")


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
    return _SelectionParser(words).run()


class _SelectionParser:
    def __init__(self, words: list[Token]) -> None:
        self.words = words
        self.kinds = "".join(f"<{word.kind}>" for word in words)
        self.selection = Selection()
        self.previous = ""  # the last clause that chose anything: all, numbers, take or drop

    def run(self) -> Selection:
        if self._answers_one_by_one():
            return self.selection
        position = _end(_pattern(_PAUSE), self.kinds, 0)
        while position < len(self.kinds):
            for action, form in _CLAUSES:
                if clause := form.match(self.kinds, position):
                    getattr(self, f"_{action}")(self._words_of(clause))
                    break
            else:
                stray = self.words[self.kinds.count("<", 0, position)]
                raise Unclear(f'it is not plain what "{stray.text}" applies to')
            position = _end(_BETWEEN_CLAUSES, self.kinds, clause.end())
        return self.selection

    def _words_of(self, clause: re.Match[str]) -> list[Token]:
        first = self.kinds.count("<", 0, clause.start())
        return self.words[first : first + clause[0].count("<")]

    def _answers_one_by_one(self) -> bool:
        """As in "1 yes 2 no 3 yes"."""
        answers = list(_ANSWER.finditer(self.kinds))
        if not answers or "".join(answer[0] for answer in answers) != self.kinds:
            return False
        for answer in answers:
            numbers = self._named(self._words_of(answer))
            (self.selection.taken if answer["yes"] else self.selection.left_out).update(numbers)
        if both := self.selection.taken & self.selection.left_out:
            raise Unclear(f"it says both yes and no to number {min(both)}")
        return True

    def _named(self, clause: list[Token]) -> set[int]:
        numbers = {number for word in clause for number in word.numbers}
        for word in clause:
            if word.kind in ("TAKE", "DROP"):
                self.selection.verbs.setdefault(word.text, set()).update(numbers)
        return numbers

    def _ignore(self, clause: list[Token]) -> None:
        """The "no" of "no, just 1"."""

    def _agree(self, clause: list[Token]) -> None:
        self.selection.agreed = True

    def _amend(self, clause: list[Token]) -> None:
        numbers = frozenset(self._named(clause))
        self.selection.amended += [(numbers, word.amendment) for word in clause if word.amendment]
        if "TAKE" in _kinds(clause):
            self.selection.taken |= numbers

    def _take_all(self, clause: list[Token]) -> None:
        if self.selection.taken or self.selection.left_out:
            raise Unclear("it says both all and some")
        self._named(clause)
        self.selection.everything = True
        self.previous = "all"

    def _take_none(self, clause: list[Token]) -> None:
        self._named(clause)
        self.selection.nothing = True

    def _keep_rest(self, clause: list[Token]) -> None:
        self._named(clause)
        self.selection.keeps_rest = True
        self.previous = "all"

    def _drop_rest(self, clause: list[Token]) -> None:
        self._named(clause)
        self.selection.drops_rest = True
        self.previous = "drop"

    def _take_only(self, clause: list[Token]) -> None:
        if self.selection.taken:
            raise Unclear('it names other items besides the "only" ones')
        self._take([word for word in clause if word.kind != "ALL"])
        self.selection.drops_rest = True

    def _take(self, clause: list[Token]) -> None:
        numbers = self._named(clause)
        has_verb = clause[0].kind not in ("NUMBERS", "ORDINAL")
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
        numbers = self._named(clause)
        kinds = _kinds(clause)
        taken = self.selection.taken
        if "BUT" in kinds and self.previous != "all" and not numbers <= taken:
            raise Unclear('it does not say what "but" takes away from')
        if taken and taken <= numbers:
            raise Unclear(f"it both saves and leaves out number {min(taken)}")
        # In "1, skip 2, 3" and "skip 2, 1 and 3", the comma may end what is skipped.
        firsts = [min(word.numbers) for word in clause if word.numbers]
        goes_back = "AND" in kinds and firsts != sorted(firsts)
        if "COMMA" in kinds and (goes_back or (self.previous == "numbers" and not numbers <= taken)):
            raise Unclear(f"number {firsts[-1]} may be one to save or one to leave out")
        self.selection.left_out |= numbers
        self.selection.implies_rest |= "NOT" not in kinds
        self.previous = "drop"

    def _check_exception(self, clause: list[Token]) -> None:
        """After "skip 1-3", the words "except 2" would save it."""
        if self.previous == "drop" and _kinds(clause) & {"EXCEPT", "BUT", "NOT"}:
            raise Unclear("it makes an exception to what is left out")


def _kinds(clause: list[Token]) -> set[str]:
    return {word.kind for word in clause}


def _end(optional: re.Pattern[str], kinds: str, position: int) -> int:
    found = optional.match(kinds, position)
    return found.end() if found else position
