"""The time of a whole `extract` command."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple


class Timed(NamedTuple):
    wall_s: float
    cpu_s: float
    intake: dict

    def __str__(self):
        return f"{self.wall_s:.1f} s ({self.cpu_s:.1f} s of CPU)"


def timed_extract(*arguments, source=None):
    """`source` is the `src` folder of another version of sectorcast."""
    environment = os.environ | ({"PYTHONPATH": str(source)} if source else {})
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, "-c", "from sectorcast.cli import main; main()", "extract", *arguments, "--out", out]
        started, before = time.perf_counter(), os.times()
        subprocess.run(command, env=environment, stdout=subprocess.DEVNULL, check=True)
        wall_s, after = time.perf_counter() - started, os.times()
        cpu_s = after.children_user + after.children_system - before.children_user - before.children_system
        return Timed(wall_s, cpu_s, json.loads(Path(out, "intake.json").read_bytes()))
