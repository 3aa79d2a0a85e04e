"""Fill .dev/ with what the tests need, and print the path of their interpreter.

Everything is fetched here, because the tests themselves run without a network.
"""

from __future__ import annotations

import fcntl
import hashlib
import os
import platform
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
DEV = ROOT / ".dev"
PINS = ROOT / "requirements"
VERSION = "{}.{}".format(*sys.version_info)
VENV = DEV / (f"venv-{VERSION}" if os.environ.get("PYTHON") else "venv")
PYTHON = VENV / "bin" / "python"
WHEELS = DEV / "wheels" / VERSION
RELEASES = ("e7e63e0", "11e3cd7")
CLIENT_WHEEL = "claude-agent-sdk==0.2.205"
NPM_CLIENTS = {  # the package, and the programs in it
    "codex": ("@openai/codex@0.177.3-{system}", "vendor/*/bin/*"),
    "copilot": ("@github/copilot-{system}@1.0.102", "package/copilot"),
}


def run(*command: str | Path) -> None:
    subprocess.run(command, check=True, stdout=sys.stderr)


def succeeds(*command: str | Path) -> bool:
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


def pip(*arguments: str | Path) -> None:
    run(PYTHON, "-m", "pip", "--quiet", "--disable-pip-version-check", *arguments)


def build_venv() -> None:
    if not PYTHON.exists():
        run(sys.executable, "-m", "venv", "--without-pip", VENV)
    install = ("install", "--quiet", "-r", str(PINS / "dev.txt"))
    if shutil.which("uv") and succeeds("uv", "pip", *install, "--python", PYTHON):
        return
    if succeeds(PYTHON, "-m", "ensurepip"):  # also after uv has failed: only pip reads a mirror in pip.conf
        pip(*install)
    else:  # Debian packages ensurepip apart from Python
        run(sys.executable, "-m", "pip", "--python", PYTHON, *install)


def fetch_wheels() -> None:
    """The packages that the install tests install."""
    pip("download", "--dest", WHEELS, "-c", PINS / "dev.txt", "-r", PINS / "model.txt", "hatchling")


def fetch_wheels_for(python: str) -> None:
    """The command's libraries, for another interpreter than the one that runs the tests."""
    run(python, "-m", "pip", "--quiet", "download", "--dest", WHEELS, "-r", PINS / "command.txt")


def fetch_released_wheels() -> None:
    """The libraries of each release that an update is tested from, if this clone holds it."""
    for commit in RELEASES:
        show = ["git", "-C", str(ROOT), "show", f"{commit}:requirements/command.txt"]
        if succeeds(*show):
            with tempfile.TemporaryDirectory(dir=DEV) as folder:
                pins = Path(folder, "pins.txt")
                pins.write_bytes(subprocess.check_output(show))
                pip("download", "--no-deps", "--dest", WHEELS, "-r", pins)


def fetch_client() -> None:
    """Take the Claude Code binary out of its wheel, which Python 3.9 can download but not install."""
    with tempfile.TemporaryDirectory(dir=DEV) as folder:
        pip("download", "--no-deps", "--python-version", "3.12", "--dest", folder, CLIENT_WHEEL)
        with zipfile.ZipFile(next(Path(folder).glob("*.whl"))) as wheel:
            binary = Path(wheel.extract("claude_agent_sdk/_bundled/claude", folder))
        binary.chmod(0o755)
        binary.replace(DEV / "claude")


def fetch_from_npm(name: str, package: str, programs: str) -> None:
    """Take a client's programs out of its makers' npm package. `npm pack` runs none of its scripts."""
    processor = "arm64" if platform.machine() in ("arm64", "aarch64") else "x64"
    target = DEV / name / "bin"
    shutil.rmtree(target.parent, ignore_errors=True)
    target.mkdir(parents=True)
    with tempfile.TemporaryDirectory(dir=DEV) as folder:
        for_this_system = package.format(system=f"{sys.platform}-{processor}")
        run("npm", "pack", "--silent", "--pack-destination", folder, for_this_system)
        with tarfile.open(next(Path(folder).glob("*.tgz"))) as archive:
            for member in archive:
                path = Path(member.name)
                if path.match(programs) and (source := archive.extractfile(member)):
                    with (target / path.name).open("wb") as binary:
                        shutil.copyfileobj(source, binary)
                    (target / path.name).chmod(0o755)


def once(name: str, inputs: str, step: Callable[[], None]) -> None:
    """Run `step` unless it has already finished for these inputs."""
    stamp = DEV / "done" / name
    digest = hashlib.sha256(inputs.encode()).hexdigest()
    if stamp.exists() and stamp.read_text() == digest:
        return
    print(f"Preparing .dev/{name} ...", file=sys.stderr)
    step()
    stamp.write_text(digest)


def main() -> None:
    (DEV / "done").mkdir(parents=True, exist_ok=True)
    pins = (PINS / "dev.txt").read_text()
    with (DEV / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not PYTHON.exists():
            (DEV / "done" / VENV.name).unlink(missing_ok=True)
        try:
            once(VENV.name, pins, build_venv)
            once(f"wheels-{VERSION}", pins, fetch_wheels)
            once(f"released-wheels-{VERSION}", " ".join(RELEASES), fetch_released_wheels)
            if python := os.environ.get("TEST_PYTHON"):
                fetch_wheels_for(python)
        except subprocess.CalledProcessError:
            sys.exit("Could not install the test tools. They need pip or uv, and a package index.")
        try:
            once("claude", CLIENT_WHEEL, fetch_client)
        except (subprocess.CalledProcessError, KeyError):
            print("No Claude Code client for this system: its tests cannot run.", file=sys.stderr)
        for name, (package, programs) in NPM_CLIENTS.items():
            try:
                once(name, package, partial(fetch_from_npm, name, package, programs))
            except (subprocess.CalledProcessError, FileNotFoundError):
                print(f"{name} could not be fetched with npm: its tests cannot run.", file=sys.stderr)
    print(PYTHON)


if __name__ == "__main__":
    main()
