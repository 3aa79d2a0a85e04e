"""The `afterword` command: finds the subcommand, and turns every failure into one line."""

from __future__ import annotations

import errno
import importlib
import io
import pkgutil
import sys
import traceback

import click

from learning import __version__
from learning.base.clock import timestamp
from learning.base.errors import AfterwordError
from learning.base.home import check_format, home_path
from learning.base.store import LockBusy, write_private
from learning.base.strings import one_line, short_path
from learning.changes.transactions import recover
from learning.cli import commands
from learning.hosts.conversations import inside_client
from learning.secrets.redact import redact

# What `--help` shows, in the order in which a new user needs it. `--help-all` adds the rest.
_EVERYDAY = ("setup", "scan", "lessons", "guard", "report", "undo", "doctor")
_FOR_SKILLS = (
    "apply", "decide", "diff", "digest", "evidence", "history", "instructions", "issue", "markers",
    "propose", "reconcile", "rule", "save", "skill",
)  # fmt: skip
_EPILOG = "To save a lesson, type /aprende (or /learn) in a conversation."


class Commands(click.Group):
    """Imports a command only when it is used, so that none pays for another's libraries."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{commands.__name__}.{cmd_name}").command
        command.name = cmd_name
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections = {"Commands": list(_EVERYDAY)}
        if ctx.meta.get("list_all"):
            named = _EVERYDAY + _FOR_SKILLS
            sections["More commands"] = [name for name in self.list_commands(ctx) if name not in named]
            sections["Commands that the skills run"] = list(_FOR_SKILLS)
        for heading, names in sections.items():
            rows = []
            for name in names:
                command = self.get_command(ctx, name)
                if command and not command.hidden:
                    rows.append((name, command.get_short_help_str(200)))
            with formatter.section(heading):
                formatter.write_dl(rows)

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, click.Abort, BrokenPipeError):
            raise
        except Exception as error:
            click.echo(f"afterword: {redact(_explain(error))}", err=True)
            ctx.exit(1)


def _show_all(ctx: click.Context, _option: click.Parameter, is_wanted: bool) -> None:
    if is_wanted:
        ctx.meta["list_all"] = True
        click.echo(ctx.get_help())
        ctx.exit()


@click.group(
    cls=Commands,
    epilog=_EPILOG,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="afterword")
@click.option(
    "--help-all", is_flag=True, expose_value=False, callback=_show_all, help="List every command and exit."
)
def cli() -> None:
    """Turn corrections, failures and your own edits into lessons that your agent follows."""
    check_format()
    recover()


def main() -> None:
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    cli(prog_name="afterword")


def _explain(error: Exception) -> str:
    """One line for the user. The trace of an unexpected error goes to a file that they can send."""
    if isinstance(error, AfterwordError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        file = error.filename2 or error.filename  # of a rename, the target is the one that the user knows
        place = f"{short_path(str(file))}: " if file else ""
        return f"{place}{error.strerror}. {_advice(error)}"
    report = home_path("last-error.log")
    try:
        write_private(
            report, redact(f"{timestamp()} afterword {__version__}\n{traceback.format_exc()}").encode()
        )
    except (OSError, UnicodeError):
        return one_line(f"Unexpected {type(error).__name__}: {error}. Please report it.")
    return one_line(
        f"Unexpected {type(error).__name__}: {error}. Please report it, with {short_path(report)}."
    )


def _advice(error: OSError) -> str:
    if isinstance(error, LockBusy):
        return "Wait for that process, or end it, and run this again."
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "Free some space and run this again."
    # The sandbox mounts folders read-only on Linux, and refuses the operation on macOS.
    if error.errno in (errno.EROFS, errno.EPERM) and inside_client():
        return "If the agent's sandbox is on, run this outside it; /afterword-setup makes that lasting."
    if error.errno == errno.EACCES and sys.platform == "win32":
        return "Close any program that has it open, check its permissions, and run this again."
    if error.errno in (errno.EROFS, errno.EACCES, errno.EPERM):
        return "Check its permissions and run this again."
    return "Check the path and run this again."
