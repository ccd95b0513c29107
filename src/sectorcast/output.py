"""Writing results: all or nothing, never over a user's files, and with text kept as text."""

import csv
import shutil
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sectorcast.errors import InputError

LEDGER = ".sectorcast"  # names the entries of a folder that sectorcast wrote and so may replace
FORMULA = r"('*[=+\-@\t\r])"


def written_entries(folder: Path) -> set[str]:
    ledger = folder / LEDGER
    return set(ledger.read_text().splitlines()) if ledger.is_file() else set()


def require_replaceable(folder: Path, entries: Collection[str]) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Give a folder as --out.")
    if foreign := [name for name in entries if name not in written_entries(folder) and (folder / name).exists()]:
        raise InputError(f"{folder / foreign[0]} exists, and sectorcast did not write it. Choose another --out.")


@contextmanager
def publishing(folder: Path, entries: Collection[str]) -> Iterator[Path]:
    """Yield a scratch folder whose `entries` replace those of `folder` if the block succeeds."""
    require_replaceable(folder, entries)
    is_new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=f"{LEDGER}-", dir=folder))
    try:
        (scratch / "new").mkdir()
        yield scratch / "new"
        (folder / LEDGER).write_text("\n".join(sorted(written_entries(folder).union(entries))))
        _swap(folder, scratch, entries)
    finally:
        shutil.rmtree(scratch)
        if is_new and not any(folder.iterdir()):
            folder.rmdir()


def _swap(folder: Path, scratch: Path, entries: Collection[str]) -> None:
    (scratch / "old").mkdir()
    moves = [(folder / name, scratch / "old" / name) for name in entries]
    moves += [(scratch / "new" / name, folder / name) for name in entries]
    done = []
    try:
        for source, target in moves:
            if source.exists():
                source.rename(target)
                done.append((source, target))
    except BaseException:
        for source, target in reversed(done):
            target.rename(source)
        raise


def publish_tables(folder: Path, tables: dict[str, pd.DataFrame]) -> None:
    with publishing(folder, tables) as scratch:
        for name, table in tables.items():
            write_csv(table, scratch / name)


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """Times as ISO 8601 UTC; an apostrophe before any text that a spreadsheet would run as a formula."""
    with path.open("w", encoding="utf-8", newline="") as file:
        rows = zip(*(_as_text(column).tolist() for _, column in table.items()), strict=True)
        csv.writer(file, lineterminator="\n").writerows(chain([table.columns], rows))


def _as_text(column: pd.Series) -> NDArray[np.object_]:
    """Each different value is spelt once."""
    rows, values = column.factorize()
    if isinstance(column.dtype, pd.DatetimeTZDtype):
        times = values.tz_convert(None).to_numpy()
        whole = (times == times.astype("datetime64[s]")).all()
        text = np.datetime_as_string(times, unit="s" if whole else "ms", timezone="UTC").tolist()
    elif pd.api.types.is_float_dtype(column):
        text = [f"{value:.10g}" for value in values.tolist()]
    elif pd.api.types.is_numeric_dtype(column):
        text = values.tolist()
    else:
        text = values.astype("str").str.replace(f"^{FORMULA}", r"'\1", regex=True).tolist()
    return np.array([*text, ""], dtype=object)[rows]


def restore_text(column: pd.Series) -> pd.Series:
    """Undo the apostrophe that `write_csv` adds."""
    return column.str.replace(f"^'{FORMULA}", r"\1", regex=True)
