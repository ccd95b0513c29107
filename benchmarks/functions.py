"""Each `sc` function that takes an extraction, on a simulated day, week and ten weeks. Times are warm."""

import argparse
import tempfile
import time
from pathlib import Path

import sectorcast as sc
from sectorcast.simulate.run import STUDY, simulated_folder

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--days", type=float, nargs="+", default=[1, 7, 70])


def calls(data, scratch):
    series, middle = data.series, data.series.index[len(data.series) // 2]
    return {
        "load": lambda: sc.load(data.folder).events,
        "rates": lambda: sc.rates(data),
        "rate_ratio": lambda: sc.rate_ratio(data, before=(None, middle), after=(middle, None)),
        "trend": lambda: sc.trend(data),
        "worst_encounters": lambda: sc.worst_encounters(data),
        "hot_spots": lambda: sc.hot_spots(data),
        "collision_risk": lambda: sc.collision_risk(data),
        "view": lambda: sc.view(data)._repr_html_(),
        "to_geojson": lambda: sc.to_geojson(data, scratch / "events.geojson"),
        "to_kml": lambda: sc.to_kml(data, scratch / "events.kml"),
        "lag_curve": lambda: sc.lag_curve(series["volume"], series["conflicts"]),
        "chaos.judge": lambda: sc.chaos.judge(series["conflict_amount"]),
        "backtest, glm": lambda: sc.backtest(data, "conflicts", ["glm"]),
        "outlook, an hour": lambda: sc.outlook(data, "conflicts", horizon=60),
    }


for number, days in enumerate([0.5, *parser.parse_args().days]):
    _, data = sc.open_study(simulated_folder("enroute", days, 3) / STUDY)
    with tempfile.TemporaryDirectory() as scratch:
        for name, call in calls(data, Path(scratch)).items():
            started = time.perf_counter()
            try:
                call()
            except sc.NotAnalysable as reason:
                name += f" ({reason})"
            if number:  # the first round loads and compiles
                print(f"{days:g} days, {name}: {time.perf_counter() - started:.2f} s", flush=True)
