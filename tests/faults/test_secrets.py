"""Made-up secrets in every input reach nothing that afterword writes or prints."""

import itertools
import re

import pytest

from tests.faults.jobs import EVERYTHING, HOOKS
from tests.faults.user import User
from tests.support.secrets import SECRETS, leaks, planted

# Undo copies and snapshots of the user's own files stay exact.
COPIES = re.compile(
    r"/changes/[^/]+/[0-9a-f]{64}$|/snapshots/.*(post-review\.md|post-fixes\.md|edits\.jsonl)$"
)
SHORT = [secret.text for secret in SECRETS if len(secret.text) < 70 and '"' not in secret.text]


class Careless(User):
    """Pastes secrets into everything, and checks each command and hook that they run."""

    def __init__(self, home, project):
        super().__init__(home, project)
        self.short = itertools.cycle(SHORT)

    def line(self, text):
        return f"{text} {next(self.short)}"

    def text(self, text):
        return f"{text} {planted()}"

    def run(self, job, **options):
        before = self.files()
        done = super().run(job, **options)
        assert not leaks(done.out + done.err), done.out + done.err
        for path, data in self.files().items():
            assert not leaks(path)
            if data and not COPIES.search(path):
                added = set(data.splitlines()) - set((before.get(path) or b"").splitlines())
                assert not [line for line in added if leaks(line.decode(errors="replace"))], path
        return done


@pytest.mark.parametrize("name", EVERYTHING)
def test_no_secret_is_written_or_printed(user, name):
    careless = Careless(user.home, user.project)
    job, start = EVERYTHING[name](careless), careless.files()
    done = careless.run(job)
    assert done.code == 0, done.err
    if name not in HOOKS:
        careless.restore(start)
        as_json = careless.run([*job, "--json"])
        assert as_json.code == 0 or "No such option" in as_json.err
