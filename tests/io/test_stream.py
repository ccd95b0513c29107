"""A day's archive, read once as it arrives."""

import gzip
import io

import pytest
from flights import head_on
from writers import tar_of, traces

from sectorcast.airspace.sector import Block, Sector
from sectorcast.base.settings import ExtractionSettings
from sectorcast.io.faults import Damaged
from sectorcast.io.intake import Intake
from sectorcast.io.read import read_stream

TRACES = traces(head_on())
FIRST, SECOND = TRACES
OTHERS = {
    "./heatmap/00.bin.ttf": gzip.compress(bytes(200_000), 0),
    "./acas/acas.csv.gz": gzip.compress(b""),
    "./acas/acas.json.gz": gzip.compress(b""),
    "./LICENSE-ODbL.txt": b"Terms",
}
DAY = tar_of(OTHERS | TRACES)
SECOND_HEADER = DAY.index(SECOND.encode())


class Trickle(io.RawIOBase):
    """Gives a few bytes at a time, and then ends or fails."""

    def __init__(self, content, error=None):
        self.content, self.error = io.BytesIO(content), error

    def readinto(self, buffer):
        count = self.content.readinto(memoryview(buffer)[:100])
        if not count and self.error:
            raise self.error
        return count


def read(stream):
    intake, settings = Intake(), ExtractionSettings.checked({"skip_damaged": True})
    return sum(map(len, read_stream("day", stream, settings, intake, Sector((Block(),), 0)))), intake


def test_only_the_traces_are_read():
    rows, intake = read(Trickle(DAY))
    assert (rows, intake.problems, intake.passed_over_count) == (122, [], 4)


def test_a_damaged_trace_is_skipped():
    rows, intake = read(Trickle(tar_of(TRACES | {FIRST: TRACES[FIRST][:200]})))
    assert (rows, [problem.split()[0] for problem in intake.problems]) == (61, [f"day/{FIRST[2:]}"])


@pytest.mark.parametrize("length", [0, 100_000, SECOND_HEADER, SECOND_HEADER + 100, SECOND_HEADER + 600])
@pytest.mark.parametrize("error", [None, ConnectionResetError()])
def test_a_stream_that_is_cut_short_is_never_skipped(length, error):
    with pytest.raises(Damaged, match=r"^day is"):
        read(Trickle(DAY[:length], error))


@pytest.mark.parametrize("error", [EOFError(), Damaged("day/part is absent"), LookupError()])
def test_the_streams_own_errors_pass_through(error):
    with pytest.raises(type(error)) as raised:
        read(Trickle(DAY[: SECOND_HEADER + 600], error))
    assert raised.value is error
