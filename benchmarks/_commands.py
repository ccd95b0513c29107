"""The time and peak memory of a whole command."""

import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

SAMPLED_EVERY_S = 0.25  # a peak in the last moment is missed, but `wait4` would count this process's own memory


class Timed(NamedTuple):
    wall_s: float
    peak_mb: float  # of its largest process, such as one notebook's kernel
    said: str

    def __str__(self):
        return f"{self.wall_s:.1f} s, {self.peak_mb:,.0f} MB"


def timed(*arguments, source=None, **variables):
    """`source` is the `src` folder of another version of sectorcast."""
    if source:
        variables["PYTHONPATH"] = os.pathsep.join(filter(None, [str(source), os.environ.get("PYTHONPATH")]))
    command, peaks_mb, ended = [sys.executable, "-m", "sectorcast", *map(str, arguments)], [0], threading.Event()
    started = time.perf_counter()
    process = psutil.Popen(
        command, env=os.environ | variables, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )

    def sample():
        while not ended.wait(SAMPLED_EVERY_S):
            with suppress(psutil.Error, OSError, IndexError):
                peaks_mb.extend(_peak_mb(one.pid) for one in [process, *process.children(recursive=True)])

    threading.Thread(target=sample).start()
    said = process.communicate()[0]
    ended.set()
    assert not process.returncode, said
    return Timed(time.perf_counter() - started, max(peaks_mb), said)


def timed_extract(*arguments, source=None):
    """Also returns the intake."""
    with tempfile.TemporaryDirectory() as out:
        return timed("extract", *arguments, "--out", out, source=source), json.loads(
            Path(out, "intake.json").read_bytes()
        )


def _peak_mb(pid):
    """So far, by Linux's own record."""
    return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1e3
