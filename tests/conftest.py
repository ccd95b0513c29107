import itertools
import json
import subprocess
import sys

import distributed
import hypothesis
import pandas as pd
import pytest

from sectorcast import cli
from sectorcast.extract.pipeline import measure

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
hypothesis.settings.load_profile("seeded")


@pytest.fixture
def extracted(tmp_path):
    """Extract some tables of reports, through a Parquet file, under the given settings."""
    numbers = itertools.count()

    def run(*tables, **settings):
        path = tmp_path / f"traffic-{next(numbers)}.parquet"
        pd.concat(tables).to_parquet(path, index=False)
        return measure(path, path.with_suffix(""), **settings)

    return run


@pytest.fixture
def command(monkeypatch, capsys):
    """Run `sectorcast` and return its exit status, standard output and standard error."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["sectorcast", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            cli.main()
        return stopped.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def cluster(tmp_path):
    """The address of a scheduler, and its two worker processes."""
    card, processes = tmp_path / "scheduler.json", []

    def start(*arguments):
        shared = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0", "--scheduler-file", card
        processes.append(subprocess.Popen([sys.executable, "-m", "dask", *arguments, *shared], cwd=tmp_path))

    try:
        start("scheduler", "--port", "0")
        for _ in range(2):
            start("worker", "--nthreads", "1", "--no-nanny")
        with distributed.Client(scheduler_file=card, timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
        yield json.loads(card.read_text())["address"], processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()
