"""The `runpool` command. A subcommand is imported only when it runs, so scoring a file never loads Django."""

import gc
import os
import pkgutil
from typing import Any

import click

from campaign.cli import commands
from campaign.cli.reporting import report
from evaluation.importing import import_quickly
from evaluation.problems import InputError, printable

BAD_INPUT = 2


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        # numpy's idle threads would spin for the first tenth of a second, which is much of a short command.
        os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "10")
        command: click.Command = import_quickly(f"{commands.__name__}.{cmd_name}").command
        # What imports make lives until the end, so the collector need not search it, now or at exit.
        if not gc.get_freeze_count():
            gc.freeze()
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            report(error.problems)
            ctx.exit(BAD_INPUT)
        except OSError as error:
            if not (error.filename and error.strerror):
                raise
            raise click.ClickException(printable(f"{error.filename}: {error.strerror}.")) from error


@click.group("runpool", cls=Commands)
@click.version_option(package_name="runpool")
def main() -> None:
    """Run an evaluation campaign, or score runs from plain files."""
