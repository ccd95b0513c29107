"""Rates, their ratios and trend, hot spots and the ranking."""

import numpy as np
import pandas as pd
import pytest
from flights import busy_sky, flight, head_on
from scipy import stats

import sectorcast as sc
from sectorcast.extract import windows
from sectorcast.safety.change import halves, weekly_ratio
from sectorcast.safety.counts import Tally, count_interval, ratio_interval
from sectorcast.safety.places import cells, local_hours
from sectorcast.safety.ranking import for_reading


def later(reports, hours):
    return reports.assign(timestamp=reports["timestamp"] + pd.Timedelta(hours=hours))


@pytest.fixture(scope="module")
def days():
    """Three meetings a day for six days. One a day is a loss, and from the fourth day two are."""
    meetings = [
        later(head_on(35_000 if hour < 1 + day // 3 else 36_000), 24 * day + hour)
        for day in range(6)
        for hour in range(3)
    ]
    return sc.measure(pd.concat(meetings), period_s=3600)


def test_no_losses_has_an_upper_bound_and_five_a_lower_one():
    none = sc.rates(data := sc.measure(head_on(36_000))).loc[0]
    assert [none["low"], none["high"] * data.flight_hours.sum() / 100] == pytest.approx([0, 3.689], rel=1e-3)
    five = sc.rates(sc.measure(pd.concat([later(head_on(), hours / 4) for hours in range(5)]))).loc[0]
    assert five[["events", "low", "high"]].tolist() == pytest.approx(
        [5, *np.array([162.35, 1166.83]) / five["flight_hours"]], rel=1e-3
    )


@pytest.mark.parametrize("burst", [1, 6])
def test_intervals_cover_the_truth_also_when_events_come_in_bursts(burst):
    rng, hours, covered = np.random.default_rng(0), np.ones(500), []
    for _ in range(400):
        before, after = (Tally.of(burst * rng.poisson(mean, len(hours)), hours) for mean in (0.1, 0.2))
        (low, high), (_, least, most) = count_interval(before.events, before.dispersion), ratio_interval(before, after)
        covered.append([low < 50 * burst < high, least < 2 < most])
    assert (np.mean(covered, axis=0) > 0.93).all() and (np.mean(covered, axis=0) < 0.995).all()


def test_a_ratio_is_the_exact_binomial_one(days):
    before, after = halves(days)  # two days of each
    row = sc.rate_ratio(days, before=before, after=after).loc[0]
    shares = np.array([4 / 6, *stats.binomtest(4, 6).proportion_ci()])
    assert row[["ratio", "low", "high"]].tolist() == pytest.approx(shares / (1 - shares))
    assert sc.rate_ratio(sc.measure(head_on(36_000)), days).loc[0, ["ratio", "high"]].tolist() == [np.inf, np.inf]
    assert sc.rate_ratio(days, sc.measure(head_on(36_000))).loc[0, ["ratio", "low"]].tolist() == [0, 0]


@pytest.mark.parametrize(
    ("spans", "message"),
    [
        ({}, "overlap"),
        ({"before": "2024-06-01", "after": ("2024-06-03", None)}, "not a span"),
        ({"before": ("2024-06-02", "2024-06-02"), "after": ("2024-06-03", None)}, "does not end after"),
        ({"before": (None, "2024-05-01"), "after": ("2024-06-03", None)}, "Nothing was flown"),
    ],
)
def test_mistaken_spans_are_named(days, spans, message):
    with pytest.raises(sc.SectorcastError, match=message):
        sc.rate_ratio(days, **spans)


def test_the_trend_is_a_quasi_poisson_regression(days):
    from statsmodels.api import GLM, add_constant, families

    rng, day = np.random.default_rng(0), np.arange(30.0)
    hours = rng.uniform(50, 150, 30)
    events = 3 * rng.poisson(0.1 * hours * 1.2 ** (day / 7))
    fit = GLM(events, add_constant(day), families.Poisson(), exposure=hours).fit(scale="X2", use_t=True)
    assert weekly_ratio(day, events, hours) == pytest.approx(np.exp(7 * np.r_[fit.params[1], fit.conf_int()[1]]))
    trend = sc.trend(days)
    assert trend.days.query("kind == 'Losses'")["events"].tolist() == [1, 1, 1, 2, 2, 2]
    assert trend.weekly["change"][:2].tolist() == ["too few events", "no clear change"]


def test_every_split_adds_up_in_any_windows_and_without_a_listed_outage(monkeypatch):
    data = sc.measure(
        busy_sky(1, length_s=5000), bbox=(7.6, 46.7, 8.4, 47.3), outages=[["2024-06-01T12:20", "2024-06-01T12:30"]]
    )
    monkeypatch.setattr(windows, "WINDOW_ROWS", 300)
    whole = sc.rates(data).set_index("kind")[["events", "flight_hours"]]
    assert len(data.traffic.windows()) > 2 and whole["events"].sum() > 0
    for by in ("day", "hour", "level"):
        pd.testing.assert_frame_equal(sc.rates(data, by).groupby("kind", sort=False)[list(whole)].sum(), whole)
    assert set(sc.rates(data, "hour")["hour"]) <= {13, 14, 15}  # Swiss summer time


def test_local_hours_follow_the_zone_and_the_season():
    cell = cells([47.4, 47.4, 28.6, -17.8], [8.5, 8.5, 77.1, 177.4])
    times = pd.to_datetime(["2024-01-01 12:00", "2024-07-01 12:00", "2024-07-01 12:40", "2024-07-01 12:00"])
    assert local_hours(cell, times.as_unit("s").astype(int)).tolist() == [13, 14, 18, 0]


def test_a_quiet_cell_with_a_grave_loss_is_hotter_than_a_busy_one_with_more_events():
    busy, quiet = (8.63, 47.37), (6.13, 46.13)
    circling = [
        flight(
            f"b{n:05x}",
            90,
            at=busy,
            altitude=20_000 + 2000 * (n % 5),
            speed_kt=120,
            at_s=300 + 900 * n,
            times_s=np.arange(0, 600, 10) + 900 * n,
        )
        for n in range(40)
    ]
    slight = [
        later(pd.concat([flight("c00001", 90, at=busy), flight("c00002", 270, at=busy, offset_m=8000)]), hours)
        for hours in (1, 2)
    ]
    spots = sc.hot_spots(sc.measure(pd.concat([*circling, *slight, head_on(at=quiet)])))
    assert spots[["airport", "losses"]].to_numpy().tolist() == [["LSGG", 1], ["LSZH", 2]]
    assert spots["place"][0].startswith("7 NM S of Geneva")


def test_a_conflict_projected_beyond_the_outline_makes_no_hot_spot():
    """No flight time is measured there, so its cell would lead whatever happened within."""
    beyond = later(head_on(at=(8.9, 47.0), times_s=range(0, 200, 10)), 1)
    data = sc.measure(pd.concat([head_on(), beyond]), bbox=(7, 46.5, 8.6, 47.5))
    assert len(data.events.query("kind == 'conflict' and counted and longitude_deg > 8.75")) == 1
    assert sc.hot_spots(data)[["losses", "conflicts"]].sum().tolist() == [1, 1]


def test_an_encounter_is_listed_once_and_a_dismissed_one_last_with_its_reason():
    dismissed = [{"pair": ["TSTA01", "TSTA02"], "time": "2024-06-01 12:05", "reason": "Seen on radar"}]
    data = sc.measure(pd.concat([head_on(), later(head_on(35_500), 1), later(head_on(36_000), 2)]), dismissed=dismissed)
    shown = for_reading(sc.worst_encounters(data))
    assert shown[["vertical_ft", "alert", "note"]].to_numpy().tolist() == [
        [500, "RA conditions met", ""],
        [1000, "", ""],
        [0, "near collision", "dismissed: Seen on radar"],
    ]
    assert sc.rates(data)["events"][0] == 1
