"""The `cornersmith` command."""

import atexit
import gc
import os
import pkgutil
import signal
import warnings
from importlib import import_module
from typing import Any

import click

from cornersmith import commands
from cornersmith.commands._process import own_streams, stoppable
from cornersmith.commands._terminal import described, one_line


class _Commands(click.Group):
    """Loads only the command that runs, and turns bad input into one line."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if args or "args" in kwargs:  # the process is not this command's alone
            return super().__call__(*args, **kwargs)
        # NumPy's idle BLAS threads would spin for 2^28 cycles, on cores that decoding needs.
        os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")
        atexit.register(gc.freeze)  # taking every module apart is a tenth of a short run
        with own_streams():
            return super().__call__(**kwargs)

    def list_commands(self, ctx: click.Context) -> list[str]:
        names = (found.name for found in pkgutil.iter_modules(commands.__path__))
        return sorted(name.replace("_", "-") for name in names if not name.startswith("_"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        module = import_module(f"{commands.__name__}.{cmd_name.replace('-', '_')}")
        command: click.Command = module.command
        return command

    def invoke(self, ctx: click.Context) -> object:
        # Pillow warns of odd metadata. What spoils the pixels is raised as an error.
        warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.")
        try:
            with stoppable():
                return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly when the reader has gone
        except click.UsageError as error:
            raise click.UsageError(one_line(error.format_message())) from error  # no usage text
        except (ValueError, TypeError, OSError) as error:
            raise click.ClickException(described(error)) from error
        except KeyboardInterrupt:
            click.echo("Interrupted", err=True)
            ctx.exit(128 + signal.SIGINT)
        except MemoryError as error:
            raise click.ClickException("there is not enough memory for this input") from error


@click.group(cls=_Commands)
@click.version_option(package_name="cornersmith")
def main() -> None:
    """Learn corner detectors from video, compile them to C and find things with them."""
