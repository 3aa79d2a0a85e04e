"""Which findings say the same thing: by class, by id, or by wording. Takes time linear in their number."""

from __future__ import annotations

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from learning.text.grouping import linked
from learning.text.similarity import ALIKE, cosine
from learning.text.words import plain, split_words, words_of
from learning.workflows.verdicts.verdict_format import VerdictFinding, files_in

ALIKE_IN_ONE_FILE = 0.45
_MIN_SHARED = 3
_MAX_WORDS = 60
_RECENT = 16  # of the wordings that hold a word, how many a new finding is compared with
_NUMBERING = {"bug", "err", "error", "f", "find", "finding", "issue", "item", "problem", "round"}

Link = tuple[int, int, str]  # two findings, and what they share


@dataclass
class Cluster:
    members: list[int]  # positions in the findings given
    bases: set[str]  # class, id, wording


def cluster(findings: Sequence[VerdictFinding]) -> list[Cluster]:
    """Group the findings, each into exactly one cluster."""
    links: dict[int, list[Link]] = defaultdict(list)
    for link in (*_equal_keys(findings), *_like_wordings(findings)):
        for end in link[:2]:
            links[end].append(link)
    groups = linked((index, links[index]) for index in range(len(findings)))
    return [Cluster(group, {link[2] for index in group for link in links[index]}) for group in groups]


def _id_words(finding_id: str) -> list[str]:
    """What an id says once its round and number are gone: `r2.cache-stale` and `cache-stale-3` agree."""
    words = split_words(finding_id)
    while words and (words[0] in _NUMBERING or re.search(r"\d", words[0])):
        del words[0]
    while words and words[-1].isdigit():
        del words[-1]
    return words


def _id_key(finding_id: str) -> str:
    """What an id names, or "" for one such as `f1` or `security-2`, which only numbers a finding."""
    tail = _id_words(re.split("[.:/]", finding_id)[-1])
    words = tail if len(tail) > 1 else _id_words(finding_id)
    is_a_name = len(words) > 1 or (words and len(words[0]) > 3 and not finding_id[-1].isdigit())
    return " ".join(sorted(words)) if is_a_name else ""


def _equal_keys(findings: Sequence[VerdictFinding]) -> Iterator[Link]:
    first: dict[tuple[str, str], int] = {}
    for index, finding in enumerate(findings):
        for basis, key in (("class", plain(finding.kind)), ("id", _id_key(finding.id))):
            if key and first.setdefault((basis, key), index) != index:
                yield first[basis, key], index, basis


@dataclass(frozen=True)
class _Gist:
    words: frozenset[str]
    files: frozenset[str]
    kind: str

    def is_like(self, other: _Gist) -> bool:
        if self.kind and other.kind and self.kind != other.kind:
            return False  # the reviewer told them apart
        if self.words == other.words:
            return True
        if len(self.words & other.words) < _MIN_SHARED:
            return False
        # Not by `Topic`: a finding takes no stand, and "not checked" is the same fault as "unchecked".
        alike = cosine(dict.fromkeys(self.words, 1.0), dict.fromkeys(other.words, 1.0))
        return alike >= (ALIKE_IN_ONE_FILE if self.files & other.files else ALIKE)


def _like_wordings(findings: Sequence[VerdictFinding]) -> Iterator[Link]:
    """Link each finding to the first of its wording alone, so that a cluster cannot drift word by word."""
    leaders: dict[int, _Gist] = {}
    exact: dict[frozenset[str], int] = {}
    holding: dict[str, deque[int]] = defaultdict(lambda: deque(maxlen=_RECENT))
    for index, finding in enumerate(findings):
        words = list(dict.fromkeys(words_of(finding.summary)))[:_MAX_WORDS]
        wording = _Gist(frozenset(words), frozenset(files_in(finding.evidence_refs)), plain(finding.kind))
        votes = Counter(leader for word in words for leader in holding[word])
        nearest = [exact[wording.words]] if wording.words in exact else []
        nearest += [leader for leader, _ in votes.most_common(3)]
        leader = next((each for each in nearest if wording.is_like(leaders[each])), None)
        if leader is not None:
            yield leader, index, "wording"
        elif words:
            leaders[index] = wording
            exact[wording.words] = index
            for word in words:
                holding[word].append(index)
