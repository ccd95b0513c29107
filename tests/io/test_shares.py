"""Many small files are read by several processes, with the result that one would give."""

import hashlib
import multiprocessing
import os
import subprocess
import sys

import pandas as pd
import psutil
import pytest
from flights import busy_sky
from writers import WRITERS

import sectorcast as sc
from sectorcast.base import processes
from sectorcast.base.errors import InputError, SectorcastError
from sectorcast.extract import fingerprint
from sectorcast.io import read, shares
from sectorcast.io.sources import list_files

SKY = busy_sky(1, count=120, length_s=1500)


@pytest.fixture
def share_out(monkeypatch):
    """Call it to have even a few files shared. It returns the list to which each share is added as it is read."""

    def start(share_bytes=100_000):
        taken = []

        def recorded(work, cut):
            for share, result in zip(cut, processes.in_processes(work, cut), strict=True):
                taken.append(share)
                yield result

        monkeypatch.setattr(processes, "PROCESSES", 2)
        monkeypatch.setattr(shares, "SHARE_BYTES", share_bytes)
        monkeypatch.setattr(shares, "LEAST_SHARES", 1)
        monkeypatch.setattr(read, "in_processes", recorded)
        return taken

    return start


def results(folder, **settings):
    data = sc.measure(folder, **settings)
    return [(data.folder / name).read_text() for name in ("series.csv", "events.csv", "intake.json")]


@pytest.mark.parametrize("name", ["readsb_snapshots", "opensky_rest", "flightradar_web", "flightradar_tracks"])
def test_shares_give_the_same_extraction(name, tmp_path, share_out):
    WRITERS[name](SKY, tmp_path)
    (tmp_path / "notes.txt").write_text("Recorded on the roof.\n")
    alone, taken = results(tmp_path), share_out()
    assert results(tmp_path) == alone
    assert len(taken) > 2
    assert [path for share in taken for path in share] == list(list_files([tmp_path]))


def test_a_damaged_file_is_named_or_skipped_as_ever(tmp_path, share_out):
    WRITERS["readsb_snapshots"](SKY, tmp_path)
    damaged = sorted(tmp_path.iterdir())[120]
    damaged.write_bytes(damaged.read_bytes()[:-40])
    alone = results(tmp_path, skip_damaged=True)
    share_out()
    with pytest.raises(InputError, match=f"{damaged.name}.*skip_damaged"):
        results(tmp_path)
    assert results(tmp_path, skip_damaged=True) == alone


def test_messages_are_still_carried_from_file_to_file(tmp_path, share_out):
    WRITERS["jet1090"](SKY, tmp_path)
    whole = sc.read(tmp_path)
    lines = (tmp_path / "a.jsonl").read_text().splitlines(keepends=True)
    (tmp_path / "a.jsonl").unlink()
    for first in range(0, len(lines), 1000):  # which parts some positions from their velocities
        (tmp_path / f"{first:07}.jsonl").write_text("".join(lines[first : first + 1000]))
    taken = share_out(300_000)
    pd.testing.assert_frame_equal(sc.read(tmp_path), whole)
    assert len(taken) == 1


def test_shares_are_even_and_a_large_or_split_file_forbids_them():
    sizes = {f"{number}.json": 1_000_000 for number in range(100)}
    assert [len(share) for share in shares.shares(sizes)] == [25] * 4
    assert shares.shares(sizes | {"large.csv": 10**8}) == shares.shares(sizes | {"day.tar.aa": 10}) == []
    assert not shares.are_worth_sharing(sizes | {"large.csv": 10**9})


def test_many_files_are_hashed_in_order(tmp_path, monkeypatch):
    monkeypatch.setattr(fingerprint, "MANY_FILES", 5)
    monkeypatch.setattr(fingerprint, "HASHED_AT_ONCE", 2)
    for name in "abcdefg":
        (tmp_path / name).write_text(name)
    expected = [(name, hashlib.sha256(name.encode()).hexdigest()) for name in "abcdefg"]
    assert fingerprint.input_digests(list_files([tmp_path])) == expected


def test_a_killed_worker_is_a_clear_error_and_the_next_run_works(monkeypatch):
    monkeypatch.setattr(processes, "PROCESSES", 2)
    with pytest.raises(SectorcastError, match="killed"):
        list(processes.in_processes(os._exit, [1]))
    assert list(processes.in_processes(abs, [-1, -2])) == [1, 2]


def test_a_process_that_may_have_no_children_does_the_work_itself(monkeypatch):
    monkeypatch.setattr(multiprocessing.current_process(), "daemon", True)
    assert list(processes.in_processes(lambda _: os.getpid(), [0])) == [os.getpid()]


def test_a_script_needs_no_guard_and_its_workers_end_with_it(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import time\nfrom sectorcast.base import processes\nprocesses.PROCESSES = 2\n"
        "for _ in processes.in_processes(time.sleep, [0, 600, 600]):\n    print('once', flush=True)\n"
    )
    with psutil.Popen([sys.executable, script], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as parent:
        assert parent.stdout.readline() == "once\n"
        assert len(parent.children()) >= 2
        parent.kill()
        assert parent.communicate(timeout=60)[0] == ""  # which waits for every child to close the pipes
