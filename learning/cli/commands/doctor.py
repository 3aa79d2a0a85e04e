from __future__ import annotations

from dataclasses import asdict

import click

from learning.base.errors import AfterwordError
from learning.cli.output import emit, json_option
from learning.hosts.project import Project
from learning.install.checkup import examine

_MARKS = {"ok": "✓", "warn": "!", "fail": "✗"}


@click.command()
@json_option
def command(as_json: bool) -> None:
    """Check that afterword works on this machine, and say what to do where it does not.

    It sends a real payload through each installed hook, as a scratch user, and checks the interpreter,
    the settings, the folders, the size of MEMORY.md and the guards. A warning does not make it fail.
    """
    findings = examine(Project.here())
    failed = list(dict.fromkeys(finding.check for finding in findings if finding.status == "fail"))
    emit(
        as_json,
        {"ok": not failed, "checks": list(map(asdict, findings))},
        (f"{_MARKS[finding.status]} {finding.check:9} {finding.detail}" for finding in findings),
    )
    if failed:
        raise AfterwordError(f"Failed: {', '.join(failed)}", "The report above says what to do.")
