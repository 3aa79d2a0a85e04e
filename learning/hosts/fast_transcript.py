"""The transcript reader for commands that go through whole histories. Hooks have no libraries."""

from pydantic_core import from_json

from learning.hosts.transcript import Transcript


class FastTranscript(Transcript):
    """The same events, from pydantic's parser, which takes half the time of `json`."""

    def parse(self, line: bytes) -> object:
        return from_json(line, cache_strings="keys")
