"""Run a command or a hook in a forked process: quick enough to do thousands of times, and safe to kill."""

from __future__ import annotations

import ctypes
import errno
import functools
import gc
import importlib
import json
import os
import pkgutil
import resource
import runpy
import select
import signal
import sys
import tempfile
import traceback
from dataclasses import dataclass

import learning
from learning.cli.main import main
from tests.support.plugin import REPO, Result

HUNG_AFTER = 30  # seconds
_TORN_AT = 5  # bytes


@dataclass(frozen=True)
class Hook:
    event: str
    payload: dict


@dataclass(frozen=True)
class Run(Result):
    """`code` is minus the signal for a killed process. `steps` are its writes, as (event, path)."""

    steps: list
    reads: list


def run(job, *, before=None, fault=None, at=None):
    """Run a `Hook` or a command's arguments. `fault(event, path)` strikes from write step number `at` on."""
    _load_the_product()
    out, err, trace = os.pipe(), os.pipe(), os.pipe()
    with tempfile.TemporaryFile() as stdin:
        stdin.write(json.dumps(job.payload).encode() if isinstance(job, Hook) else b"")
        stdin.seek(0)
        if (child := os.fork()) == 0:
            try:
                gc.disable()  # a collection would copy every page of the parent
                _connect(stdin.fileno(), out[1], err[1])
                if before:
                    before()
                sys.addaudithook(_watcher(trace[1], fault, at))
                os._exit(_start(job))
            finally:
                os._exit(70)
    texts = _drain(out, err, trace)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    events = [tuple(json.loads(line)) for line in texts[2].splitlines()]
    assert code != -signal.SIGALRM, f"{job} hung after {events[-1:]}"
    reads = list(dict.fromkeys(path for event, path in events if event == "read"))
    return Run(code, texts[0], texts[1], [step for step in events if step[0] != "read"], reads)


def kill(event, path, first):
    """Die before the step or, if it writes a file, a few bytes into it."""
    if first and event == "write":
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        _leave_room(_size(path) + _TORN_AT)
    else:
        os.kill(os.getpid(), signal.SIGKILL)


def fill_disk(event, path, first):
    """A few more bytes fit, and then none. Renaming and deleting still work, as on a real disk."""
    if event == "os.mkdir":
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), path)
    _leave_room(_size(path) + _TORN_AT if first else 0)


def obey_permissions():
    """Root ignores a file's mode, until it gives up its capabilities."""
    if os.geteuid() == 0:
        header, nothing = (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
        assert ctypes.CDLL(None).capset(header, nothing) == 0


def _leave_room(size):
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, resource.getrlimit(resource.RLIMIT_FSIZE)[1]))


def _size(path):
    return os.path.getsize(path) if os.path.exists(path) else 0


@functools.cache
def _load_the_product():
    """Once, so that no child has to."""
    for module in pkgutil.walk_packages(learning.__path__, "learning."):
        if not module.name.endswith("__main__") and "model" not in module.name:
            importlib.import_module(module.name)
    importlib.import_module("filelock")


def _connect(*descriptors):
    for number, descriptor in enumerate(descriptors):
        os.dup2(descriptor, number)
    streams = (os.fdopen(number, mode, closefd=False) for number, mode in enumerate("rww"))
    sys.stdin, sys.stdout, sys.stderr = streams
    sys.dont_write_bytecode = True
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.alarm(HUNG_AFTER)


def _start(job):
    try:
        if isinstance(job, Hook):
            os.environ.update(CLAUDE_PLUGIN_ROOT=str(REPO), CLAUDE_PROJECT_DIR=os.getcwd())
            sys.argv = ["entry.py", job.event, os.path.expanduser("~/.afterword")]
            runpy.run_path(str(REPO / "hooks" / "entry.py"))
            return 0
        sys.argv = ["afterword", *map(str, job)]
        main()
    except SystemExit as stop:
        return stop.code or 0
    except BaseException:
        traceback.print_exc()
        return 70
    finally:
        sys.stdout.flush()
        sys.stderr.flush()
    return 0


def _watcher(trace, fault, at):
    steps = []

    def watch(event, arguments):
        if not (seen := _classify(event, arguments)) or (seen[0] == "write" and steps[-1:] == [seen]):
            return  # `open` with an opener is announced twice
        os.write(trace, json.dumps(seen).encode() + b"\n")
        if seen[0] != "read":
            steps.append(seen)
            if fault and len(steps) > at:
                fault(*seen, first=len(steps) == at + 1)

    return watch


def _classify(event, arguments):
    """What an audit event does to which path, or None if it leaves the disk as it is."""
    if event not in ("open", "os.mkdir", "os.rename", "os.remove", "os.rmdir") or type(arguments[0]) is int:
        return None
    path = os.path.abspath(os.fsdecode(arguments[0]))
    if event == "open":
        writes = arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if path == os.devnull or path.endswith("lock"):
            return None
        return ("write" if writes else "read", path)
    return (event, path) if os.path.lexists(path) != (event == "os.mkdir") else None


def _drain(*pipes):
    chunks = {reader: b"" for reader, _ in pipes}
    for _, writer in pipes:
        os.close(writer)
    waiting = set(chunks)
    while waiting:
        for reader in select.select(waiting, [], [])[0]:
            data = os.read(reader, 1 << 16)
            chunks[reader] += data
            if not data:
                waiting.remove(reader)
                os.close(reader)
    return [data.decode() for data in chunks.values()]
