"""For a later run of /aprende --history: which prompts are new, and which earlier ones are like them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress

from learning.base.command_lock import command_lock
from learning.base.store import read_json, write_json
from learning.hosts.project import Project
from learning.text.grouping import JOINS, UNSEEN_TEXTS
from learning.text.similarity import VAGUE, Rarity, cosine, unsigned, weight
from learning.workflows.history.history_sightings import Sighting

_RECORD = "history-read.json"  # for each ref, the conversation that first read it
_MOST_REFS = 20_000
_MOST_ALIKE = 2
_RIVALS = 50  # how many of the latest prompts with a word are compared


def read_elsewhere(project: Project, session: str) -> set[str]:
    """The refs that other conversations have read. One that asks again gets what it got before."""
    readers = read_json(project.state(_RECORD), {})
    return {ref for ref, reader in readers.items() if reader != session}


def note_read(project: Project, session: str, refs: Iterable[str]) -> None:
    path = project.state(_RECORD)
    with suppress(OSError), command_lock(f"{path}.lock"):  # in the sandbox our home may be read-only
        readers = read_json(path, {})
        for ref in filter(None, refs):
            readers.setdefault(ref, session)
        write_json(path, dict(list(readers.items())[-_MOST_REFS:]))


class Earlier:
    """Prompts that were read before, the latest first, indexed by word."""

    def __init__(self, prompts: Sequence[Sighting]) -> None:
        words = list(map(_telling_words, prompts))
        self._rarity = Rarity(words, UNSEEN_TEXTS)
        self._vectors = list(map(self._rarity.vector, words))
        self._holding: dict[str, list[int]] = defaultdict(list)
        for index, own in enumerate(words):
            for word in own:
                self._holding[word].append(index)

    def like(self, prompt: Sighting) -> list[int]:
        """The positions of the few that are most like it."""
        vector = self._rarity.vector(_telling_words(prompt))
        rivals = {index for word in vector for index in self._holding.get(word, [])[:_RIVALS]}
        likeness = {index: cosine(vector, self._vectors[index]) for index in sorted(rivals)}
        likest = sorted(likeness, key=likeness.__getitem__, reverse=True)[:_MOST_ALIKE]
        return [index for index in likest if likeness[index] >= JOINS]


def _telling_words(prompt: Sighting) -> set[str]:
    return {word for word in map(unsigned, prompt.evidence.keys) if weight(word) > VAGUE}
