"""A folder in which to edit the notebooks and a study, outside the checkout."""

from pathlib import Path

from sectorcast.base.errors import InputError
from sectorcast.study import bundled

STUDY = """\
# Run with: sectorcast report study.toml
# Paths are relative to this file. Any setting can also be given as -p KEY=VALUE.
title = "Flight conflicts in a sector"
notebooks = "notebooks"  # your copies; remove this line to use the ones that come with sectorcast

# What to read. For your own files, replace `dataset` with `inputs`.
dataset = "switzerland"  # or "adsblol", with start, end and a sector; or, with no network, "simulated-enroute"
# inputs = ["adsb/"]  # files, folders, globs or archives
# columns = { time = "t", address = "id", latitude = "y", longitude = "x", altitude = "z" }
# altitude_unit = "ft"
# time_zone = "Europe/Zurich"

# Where. The default is everywhere.
# sector = "sector.geojson"
# feature = "LSASUIR"  # a name in that file
# bbox = [5.9, 45.8, 10.5, 47.9]  # west, south, east, north
# floor_fl = 290
# ceiling_fl = 410
rules = "auto"  # every level; or "icao" and "china" (FL290-FL410), "terminal"

# What to forecast. A list of sectors, periods or targets gives one report each, and a comparison.
period_s = 60
target = "conflicts"  # or passings, losses, level_conflicts, conflict_amount, interventions, paper_conflicts
seed = 1
"""


def write_starter(folder: Path) -> None:
    """The copies default to the new study. Nothing that exists is replaced."""
    files = {folder / "study.toml": STUDY}
    for source in bundled.notebooks():
        text = source.read_text("utf-8").replace(r"study = \"swiss-day\"", r"study = \"../study.toml\"")
        files[folder / "notebooks" / source.name] = text
    if existing := [path for path in files if path.exists()]:
        raise InputError(f"{existing[0]} exists. Give a new folder.")
    (folder / "notebooks").mkdir(parents=True, exist_ok=True)
    for path, text in files.items():
        path.write_text(text, "utf-8")
