"""Dead reckoning, the cold start and the upstream record, on flights whose future is known."""

import numpy as np
import pandas as pd
import pytest
from flights import flight

import sectorcast as sc
from sectorcast.extract.folder import Extraction
from sectorcast.forecast.aircraft.daily import DailyProfile
from sectorcast.forecast.aircraft.question import question_for
from sectorcast.forecast.aircraft.reckoning import ThinnedLaw, on_straight_lines
from sectorcast.forecast.aircraft.sky import Sky

NOON = pd.Timestamp("2024-06-01 12:00Z")
PLACE, BOX = (8.0, 47.0), (7, 46.3, 9, 47.7)


def projected(data, target, horizon, minute):
    live = Sky(data.traffic, -np.inf).seen_at(np.array([int(NOON.timestamp()) + 60 * minute])).live
    return len(on_straight_lines(live, question_for(target, horizon, data.settings), data.sector, 300).a)


@pytest.mark.parametrize("target", ["volume", "passings", "losses", "conflicts"])
def test_dead_reckoning_is_exact_for_straight_flights(target):
    rng = np.random.default_rng(3)
    flights = [
        flight(
            f"a{number:05x}",
            rng.uniform(0, 360),
            at=np.add(PLACE, rng.uniform(-0.1, 0.1, 2)),
            at_s=rng.uniform(600, 1200),
            altitude=1000 * rng.integers(34, 37),
            times_s=range(3, 1800, 10),
        )
        for number in range(16)
    ]
    data = sc.measure(pd.concat(flights), bbox=BOX)
    actual = data.series[target][NOON + pd.Timedelta(minutes=2) :][:20].to_numpy()
    counts = np.array([projected(data, target, horizon, minute=2) for horizon in range(1, 21)])
    assert actual.sum() > 5
    assert np.abs(counts - actual).sum() <= 0.06 * actual.sum()  # the edges of periods, and of the 10 s steps


def test_a_climb_is_projected_to_its_selected_altitude():
    shared = {"at": PLACE, "at_s": 330, "times_s": range(0, 125, 5)}
    level, climbing = flight("aaaaaa", 90, altitude=35_000, **shared), flight("bbbbbb", 270, **shared)
    climbing = climbing.assign(altitude=29_500 + np.arange(len(climbing)) * 5 * 1000 / 60, vertical_rate=1000.0)
    for selected_ft, losses in ((37_000, 1), (33_000, 0)):
        data = sc.measure(pd.concat([level, climbing.assign(selected_altitude=selected_ft)]))
        assert projected(data, "losses", 4, minute=2) == losses
        assert len(sc.outlook(data, "passings", horizon=5).pairs) >= losses


def test_the_law_of_dead_reckoning_is_recovered():
    rng = np.random.default_rng(1)
    trials = rng.poisson(3, 20_000)
    law = ThinnedLaw.fit(trials, rng.binomial(trials, 0.7) + rng.poisson(0.4, len(trials)))
    assert law == pytest.approx((0.7, 0.4), abs=0.03)


def test_five_minutes_of_data_give_a_forecast(extracted, command, tmp_path):
    shared = {"at": PLACE, "at_s": 390, "times_s": range(0, 300, 5)}
    data = extracted(flight("aaaaaa", 90, altitude=35_000, **shared), flight("bbbbbb", 270, altitude=36_000, **shared))
    status, shown, _ = command(
        "forecast", data.folder, "--target", "passings", "--horizon", 3, "--out", tmp_path / "out"
    )
    outlook, totals = (pd.read_csv(tmp_path / "out" / name) for name in ("outlook.csv", "totals.csv"))
    assert (status, "stated priors" in shown, "Next 30 minutes" in shown) == (0, True, True)
    assert (set(outlook["model"]), outlook["median"].tolist()) == ({"cold-start"}, [0, 1, 0])
    assert totals["periods"].tolist() == [3, 15, 30, 60]


def test_only_those_that_could_come_are_kept_upstream_and_they_are_forecast(extracted):
    ten_minutes = {"at": PLACE, "times_s": range(0, 600, 5)}
    data = extracted(
        flight("aaaaaa", 0, at_s=300, **ten_minutes),
        flight("c00000", 90, at_s=3000, **ten_minutes),
        flight("d00000", 90, at_s=-2400, **ten_minutes),  # it has been and gone
        flight("e00000", 90, at_s=9000, **ten_minutes),  # over an hour away
        bbox=BOX,
    )
    upstream = Extraction(data.folder).traffic.store.upstream.read().to_pandas()
    assert upstream["aircraft"].astype(str).value_counts().to_dict() == {"c00000": 10}
    (entry,) = sc.outlook(data, "volume").entries.query("aircraft == 'c00000'").itertuples()
    on_its_line = NOON + pd.Timedelta(seconds=3000 - 76_000 / 231)
    assert entry.earliest < on_its_line < entry.latest < on_its_line + pd.Timedelta(minutes=20)


def test_an_hour_of_the_day_is_forecast_near_its_own_history():
    hours = np.arange(24 * 7)
    usual = np.where(hours % 24 < 6, 0.5, 8)
    counts = pd.Series(np.random.default_rng(2).poisson(usual), 3600 * hours)
    means = DailyProfile(counts, 3600).mean(3600 * np.arange(24 * 7, 24 * 8), 3600)
    assert means[1:5] == pytest.approx(0.5, abs=0.6)
    assert means[7:23] == pytest.approx(8, abs=2.5)
