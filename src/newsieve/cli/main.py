"""The `newsieve` command, and the one place where errors become messages and exit codes."""

import logging
import os
import sys
from importlib import import_module

import click

from newsieve.cli.terminal import printable
from newsieve.schemas.errors import NewsieveError

NOTHING_DONE = 2
INTERRUPTED = 130

COMMANDS = (
    "demo",
    "classify",
    "worker",
    "replay",
    "ingest",
    "subscribe",
    "dead-letters",
    "train",
    "evaluate",
    "study",
    "calibrate",
    "compare",
    "topics",
    "knowledge",
    "review",
)


class _Commands(click.Group):
    """Imports only the command that runs, which keeps start-up short."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"newsieve.cli.{cmd_name.replace('-', '_')}").command
        return command

    def invoke(self, ctx: click.Context) -> None:
        try:
            super().invoke(ctx)
            sys.stdout.flush()
        except BrokenPipeError:
            # The reader has all it wants, as with `| head`. Python flushes once more at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)
        except (NewsieveError, OSError) as error:
            click.echo(f"newsieve: {printable(str(error))}", err=True)
            ctx.exit(NOTHING_DONE)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="newsieve")
def main() -> None:
    """Find satire and fake news in files and in Kafka streams."""
    logging.basicConfig(format="%(message)s", level=logging.WARNING)
    logging.getLogger("newsieve").setLevel(logging.INFO)
