"""A user's files as one JSON document that can be unpacked anywhere."""

import hashlib
import json
import os
import re
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import yaml

from tests.support.plugin import REPO


def project_key(path):
    """Worked out here too, so that a version that names projects another way is caught."""
    number = 0xCBF29CE484222325
    for byte in os.fsencode(path):
        number = (number ^ byte) * 0x100000001B3 % 2**64
    return f"{number:016x}"


def places(user):
    """Each placeholder, and what it stands for on this machine. One that holds another comes first."""
    project = str(user.project)
    return {
        "@LIBRARIES@": str(Path(yaml.__file__).parents[1]),
        "@PYTHON@": sys.executable,
        "@PLUGIN@": str(REPO),
        "@PROJECT@": project,
        "@HOME@": str(user.home),
        "@SLUG@": re.sub("[^A-Za-z0-9]", "-", project),
        "@OLD-SLUG@": project.replace("/", "-"),
        "@KEY@": project_key(project),
        "@SHORT-KEY@": project_key(project)[-8:],
        "@VERDICTS-KEY@": project_key(f"{project}/.agents/ao/verdicts/sha256"),
    }


def pack(user, **notes):
    """`notes` are stored beside the files, for the test."""
    paths = [Path(path) for path, data in user.files().items() if data is not None]
    texts = {
        str(path): _dump(path) if path.suffix == ".sqlite" else path.read_text("utf-8") for path in paths
    }
    swaps = {real: placeholder for placeholder, real in places(user).items()}
    files = {name: text.split("\n") for name, text in sorted(_moved(texts, swaps).items())}
    return _swapped(json.dumps({**notes, "files": files}, indent=1, ensure_ascii=False), swaps) + "\n"


def unpack(user, archive):
    """Returns the notes."""
    notes, swaps = json.loads(archive), places(user)
    texts = {name: "\n".join(lines) for name, lines in notes.pop("files").items()}
    for name, text in _moved(texts, swaps).items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        if name.endswith(".sqlite"):
            with closing(sqlite3.connect(name)) as database:
                database.executescript(text)
        else:
            Path(name).write_bytes(text.encode())
    return json.loads(_swapped(json.dumps(notes), swaps))


def _dump(path):
    """A cache's tables, without its rows: those hold only for the version that wrote them."""
    with closing(sqlite3.connect(path)) as database:
        return "\n".join(line for line in database.iterdump() if not line.startswith("INSERT"))


def _moved(texts, swaps):
    """Undo records know a file by its SHA-256, so that has to move with any path in the file."""
    hashes = {_sha(text): _sha(new) for text in texts.values() if (new := _swapped(text, swaps)) != text}
    swaps = {**swaps, **hashes}
    return {_swapped(name, swaps): _swapped(text, swaps) for name, text in texts.items()}


def _swapped(text, swaps):
    for old, new in swaps.items():
        text = text.replace(old, new)
    return text


def _sha(text):
    return hashlib.sha256(text.encode()).hexdigest()
