"""The `sectorcast` command. Each command imports its libraries when it runs, so that `--help` is quick."""

import gc
import os
import signal
import sys
from types import FrameType

import typer

from sectorcast.base.errors import SectorcastError
from sectorcast.base.progress import console
from sectorcast.cli import backtest, chaos, extract, forecast, report, review, simulate
from sectorcast.forecast.backend import keras_on_jax

GC_THRESHOLD = 100_000  # imports make many objects and no garbage

app = typer.Typer(
    help="From raw ADS-B to a report on flight conflicts in an air traffic sector.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(report.report)
app.command()(extract.extract)
app.command()(backtest.backtest)
app.command()(forecast.forecast)
app.command()(simulate.simulate)
app.command()(chaos.chaos)
app.command()(report.init)
app.command()(review.verify)
app.command()(review.export)


def main() -> None:
    # The matrices here are small, and on a busy machine BLAS threads mostly wait for each other.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # OpenMP threads that spin while they wait can stall the boosted trees when another job shares the cores.
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")
    # After an interruption, loky's helper process would list the locks that it tidies away.
    sys.warnoptions.append("ignore:resource_tracker")
    gc.set_threshold(GC_THRESHOLD)
    handler = signal.signal(signal.SIGINT, _leave_at_once)
    try:
        with keras_on_jax():  # this process is ours, whatever the shell has chosen
            app()
    except (SectorcastError, OSError) as error:
        console.print(f"Error: {error}")
        sys.exit(1)
    finally:
        signal.signal(signal.SIGINT, handler)
        gc.freeze()  # or leaving takes a quarter of a second


def _leave_at_once(number: int, frame: FrameType | None) -> None:
    """Unwinding would wait for running threads. Output is safe against a kill, and kernels end with their parent."""
    show_cursor = b"\x1b[?25h" * os.isatty(2)
    os.write(2, show_cursor + b"\nInterrupted. Finished work is kept: run the same command to go on.\n")
    os._exit(128 + number)
