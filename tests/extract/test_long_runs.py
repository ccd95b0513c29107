"""Resuming after an interruption, and running on a Dask cluster of real processes on loopback."""

import time

import pytest
from flights import busy_sky, head_on

from sectorcast.extract import windows
from sectorcast.extract.checkpoint import Checkpoint
from sectorcast.extract.in_memory import close_pairs_in
from sectorcast.extract.pipeline import measure

RESULTS = ("series.csv", "events.csv", "intake.json")


@pytest.fixture
def inputs(tmp_path, monkeypatch):
    """Eight hours in shuffled files, with each file a batch, and ten windows."""
    monkeypatch.setattr("sectorcast.io.inputs.BATCH_BYTES", 1)
    monkeypatch.setattr(windows, "WINDOW_ROWS", 1)
    monkeypatch.setattr(windows, "SHORTEST_WINDOW_S", 3000)
    sky = busy_sky(1, count=250, length_s=8 * 3600 - 1000).sample(frac=1, random_state=0)
    (tmp_path / "in").mkdir()
    for number in range(3):
        sky[number::3].to_parquet(tmp_path / "in" / f"{number}.parquet", index=False)
    return [tmp_path / "in"]


def results(extraction):
    return [(extraction.folder / name).read_bytes() for name in RESULTS]


def interrupt(monkeypatch, method, at_call):
    """Stop at one call of a checkpoint's method, and return the list of its calls."""
    calls, original = [], getattr(Checkpoint, method)

    def counted(self, *arguments):
        calls.append(arguments)
        if len(calls) == at_call:
            raise KeyboardInterrupt
        original(self, *arguments)

    monkeypatch.setattr(Checkpoint, method, counted)
    return calls


@pytest.mark.parametrize(("method", "steps"), [("save_gathered", 3), ("save_part", 10)])
def test_an_interrupted_extraction_resumes(inputs, tmp_path, monkeypatch, method, steps):
    whole = measure(inputs, tmp_path / "whole")
    calls = interrupt(monkeypatch, method, at_call=3)
    with pytest.raises(KeyboardInterrupt):
        measure(inputs, tmp_path / "out")
    assert results(measure(inputs, tmp_path / "out")) == results(whole)
    assert len(calls) == steps + 1
    assert not list((tmp_path / "out").glob(".sectorcast-*"))


def test_unfinished_work_is_not_used_for_other_settings(inputs, tmp_path, monkeypatch):
    whole = measure(inputs, tmp_path / "whole", rules="terminal")
    interrupt(monkeypatch, "save_part", at_call=5)
    with pytest.raises(KeyboardInterrupt):
        measure(inputs, tmp_path / "out")
    assert results(measure(inputs, tmp_path / "out", rules="terminal")) == results(whole)


def test_a_cluster_gives_the_same_output_even_if_a_worker_is_killed(inputs, cluster, tmp_path, monkeypatch):
    address, workers = cluster
    local = results(measure(inputs, tmp_path / "local"))
    monkeypatch.setattr(windows.StoredTraffic, "measure", None)  # so that no window can be measured here
    assert results(measure(inputs, tmp_path / "cluster", scheduler=address)) == local

    save_part = Checkpoint.save_part

    def kill_a_worker_midway(*arguments):
        workers[0].kill()
        time.sleep(0.01)
        save_part(*arguments)

    monkeypatch.setattr(Checkpoint, "save_part", kill_a_worker_midway)
    assert results(measure(inputs, tmp_path / "survivor", scheduler=address)) == local
    assert [worker.poll() is None for worker in workers] == [False, True]


def test_close_pairs_from_a_table_in_memory():
    pairs = close_pairs_in(head_on(35_975), lateral_m=10_000, vertical_ft=984)
    assert pairs["time"].dt.strftime("%M:%S").tolist() == ["04:40", "04:50", "05:00", "05:10", "05:20"]
    assert pairs["lateral_m"].tolist() == pytest.approx([9260, 4630, 0, 4630, 9260], abs=1)
    assert pairs.loc[0, ["aircraft_a", "aircraft_b", "vertical_ft"]].tolist() == ["4b1a01", "4b1a02", 975]
