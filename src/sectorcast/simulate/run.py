"""A whole simulation, written as ordinary input files."""

import hashlib
import json
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from sectorcast.base.errors import InputError
from sectorcast.base.progress import progress
from sectorcast.base.threads import one_ahead
from sectorcast.base.times import to_timestamps
from sectorcast.base.units import DAY_S
from sectorcast.io.datasets import cache_folder
from sectorcast.io.output.publishing import publishing
from sectorcast.io.output.spreadsheet import write_csv
from sectorcast.simulate.controller import Action, Controller, Flight
from sectorcast.simulate.flights import STEP_S, entry_times_s, hourly_drift, planned_path
from sectorcast.simulate.scenarios import SCENARIOS, Flow, Scenario
from sectorcast.simulate.surveillance import START_S, address, observe, to_lon_lat
from sectorcast.simulate.upstream import upstream_flights

MOST_DAYS = 100
MEAN_WIND_KT, WIND_SPREAD_KT = (35, 0), 20
TRAFFIC, SECTOR, ROUTES = "simulated-traffic.parquet", "simulated-sector.geojson", "simulated-routes.geojson"
UPSTREAM, UPSTREAM_STEPS = "simulated-upstream.parquet", 3  # between its reports
ACTIONS, ACTION_SERIES, STUDY = "simulated-actions.csv", "simulated-action-series.csv", "simulated-study.toml"


@dataclass(frozen=True)
class Simulation:
    name: str
    seed: int
    length_s: int
    flights: list[Flight]
    receiver: np.random.Generator
    far_off: np.random.Generator
    still_to_come: list[Flight]  # at the end, they are upstream
    actions: pd.DataFrame  # one row for each instruction; among n aircraft its `conflict_amount` is n - 1

    @property
    def reports(self) -> pd.DataFrame:
        return pd.concat(self._observed(), ignore_index=True)

    def _observed(self) -> Iterator[pd.DataFrame]:
        return observe(self.flights, self.length_s, deepcopy(self.receiver))

    @property
    def upstream(self) -> pd.DataFrame:
        """Sparser reports of the hour before those, with flights that never come."""
        return pd.concat(self._observed_upstream(), ignore_index=True)

    def _observed_upstream(self) -> Iterator[pd.DataFrame]:
        rng = deepcopy(self.far_off)
        return observe(upstream_flights(self.flights + self.still_to_come, rng), self.length_s, rng, UPSTREAM_STEPS)

    @property
    def action_series(self) -> pd.DataFrame:
        """The chaos paper's series: the amount of conflict acted on in each period, indexed by its start."""
        period_s = SCENARIOS[self.name].period_s
        starts = to_timestamps(START_S + np.arange(0, self.length_s, period_s)).rename("time")
        amounts = self.actions.groupby(self.actions["time"].dt.floor(f"{period_s}s"))[["conflict_amount"]].sum()
        return amounts.reindex(starts, fill_value=0)

    def write(self, out: Path) -> int:
        """Returns the number of reports."""
        scenario = SCENARIOS[self.name]
        ring = to_lon_lat(np.array([*scenario.outline_km, scenario.outline_km[0]])).round(5).tolist()
        lines = [to_lon_lat(np.array(flow.points_km)).round(5).tolist() for flow in scenario.flows]
        levels = {"floor_fl": scenario.floor_fl, "ceiling_fl": scenario.ceiling_fl}
        study = {
            "title": f"Simulated {self.name} traffic, seed {self.seed}",
            "simulated": True,
            "inputs": [TRAFFIC, UPSTREAM],
            "sector": SECTOR,
            "routes": ROUTES,
            "rules": scenario.rules,
            "period_s": scenario.period_s,
        }
        names = [TRAFFIC, UPSTREAM, SECTOR, ROUTES, ACTIONS, ACTION_SERIES, STUDY]
        with publishing(out, "simulation", names) as folder:
            count = _write_parquet(self._observed(), folder / TRAFFIC)
            count += _write_parquet(self._observed_upstream(), folder / UPSTREAM)
            (folder / SECTOR).write_text(_geojson("Polygon", [ring], {"name": "Simulated sector"} | levels))
            (folder / ROUTES).write_text(_geojson("MultiLineString", lines, {"name": "Simulated routes"}))
            write_csv(self.actions, folder / ACTIONS)
            write_csv(self.action_series.reset_index(), folder / ACTION_SERIES)
            (folder / STUDY).write_text("".join(f"{key} = {json.dumps(value)}\n" for key, value in study.items()))
        return count


def simulate(name: str, days: float, seed: int) -> Simulation:
    if name not in SCENARIOS:
        raise InputError(f"There is no simulation {name!r}. Choose {' or '.join(SCENARIOS)}.")
    if not 0.01 <= days <= MOST_DAYS or seed < 0:
        raise InputError(f"A simulation takes 0.01 to {MOST_DAYS} days, and a seed of 0 or more.")
    length_s = round(days * DAY_S / 60) * 60
    demand, control, receiver, far_off = np.random.default_rng(seed).spawn(4)
    hours = -(-length_s // 3600)
    controller = _fly(SCENARIOS[name], hours, demand, control)
    later = _still_to_come(SCENARIOS[name], hours, len(controller.flights), far_off)
    actions = _action_table(controller.actions, length_s)
    return Simulation(name, seed, length_s, controller.flights, receiver, far_off, later, actions)


def simulated_folder(name: str, days: float, seed: int) -> Path:
    """The files of a simulation, made once and then kept in the cache until the simulator changes."""
    code = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    folder = cache_folder() / "simulated" / f"{name}-{days:g}-{seed}-{hashlib.sha256(code).hexdigest()[:8]}"
    if not (folder / STUDY).is_file():
        simulate(name, days, seed).write(folder)
    return folder


def _fly(scenario: Scenario, hours: int, demand: np.random.Generator, control: np.random.Generator) -> Controller:
    wind_kt = MEAN_WIND_KT + WIND_SPREAD_KT * np.column_stack([hourly_drift(hours + 1, demand) for _ in range(2)])
    controller = Controller(scenario, control)
    for entry_s in progress(entry_times_s(scenario, hours, demand).tolist(), "Simulating"):
        flow = _any_flow(scenario, demand)
        path = planned_path(flow, wind_kt[int(entry_s // 3600) + 1], demand)
        controller.admit(int(entry_s // STEP_S), path, rejoins=bool(flow.profile))
    return controller


def _still_to_come(scenario: Scenario, hours: int, first_number: int, rng: np.random.Generator) -> list[Flight]:
    entries_s = entry_times_s(scenario, hours + 1, rng)
    return [
        Flight(number, int(entry_s // STEP_S), planned_path(_any_flow(scenario, rng), np.array(MEAN_WIND_KT), rng))
        for number, entry_s in enumerate(entries_s[entries_s >= 3600 * hours], first_number)
    ]


def _any_flow(scenario: Scenario, rng: np.random.Generator) -> Flow:
    shares = np.array([flow.share for flow in scenario.flows])
    return scenario.flows[rng.choice(len(shares), p=shares / shares.sum())]


def _action_table(actions: list[Action], length_s: int) -> pd.DataFrame:
    actions = sorted((action for action in actions if 0 <= action.step * STEP_S < length_s), key=lambda a: a.step)
    columns = {
        "time": to_timestamps([START_S + action.step * STEP_S for action in actions]),
        "aircraft": [address(action.flights[0]) for action in actions],
        "others": [" ".join(map(address, action.flights[1:])) for action in actions],
        "manoeuvre": [action.manoeuvre for action in actions],
        "late": [action.late for action in actions],
        "conflict_amount": np.array([len(action.flights) - 1 for action in actions], dtype=int),
    }
    return pd.DataFrame(columns)


def _write_parquet(pieces: Iterator[pd.DataFrame], path: Path) -> int:
    tables = (pa.Table.from_pandas(piece, preserve_index=False) for piece in pieces)
    first = next(tables)
    with pq.ParquetWriter(path, first.schema) as writer, one_ahead(chain([first], tables)) as made:
        for table in made:
            writer.write_table(table)
    return pq.read_metadata(path).num_rows


def _geojson(kind: str, coordinates: list[Any], properties: dict[str, Any]) -> str:
    feature = {"type": "Feature", "properties": properties, "geometry": {"type": kind, "coordinates": coordinates}}
    return json.dumps({"type": "FeatureCollection", "features": [feature]})
