"""The two simulated airspaces, on a plane in kilometres east and north of a point in the Atlantic."""

from dataclasses import dataclass

Point = tuple[float, float]


@dataclass(frozen=True)
class Flow:
    """Flights along one line. With a `profile`, each point has a set altitude (ft) and airspeed (kt)."""

    points_km: tuple[Point, ...]
    share: float
    profile: tuple[tuple[float, float], ...] = ()


@dataclass(frozen=True)
class Manoeuvre:
    """An instruction to one aircraft: a sidestep to the right, a change of level, or a loss of time."""

    name: str
    sidestep_km: float = 0
    level_ft: float = 0
    delay_s: float = 0


@dataclass(frozen=True)
class Scenario:
    rules: str
    outline_km: tuple[Point, ...]
    floor_fl: int
    ceiling_fl: int
    flows: tuple[Flow, ...]
    flights_per_hour: float
    period_s: int
    warning_s: tuple[float, float]  # how long before a loss the controller acts, when not late
    manoeuvres: tuple[Manoeuvre, ...]


def _both_ways(share: float, *points_km: Point) -> tuple[Flow, Flow]:
    """A two-way route, with the eastbound and westbound flights on alternate levels."""
    return Flow(points_km, share), Flow(points_km[::-1], share)


def _arrival(share: float, *points_km: Point) -> Flow:
    profile = ((17_000, 320), (11_000, 270), (7_000, 230), (4_000, 190), (1_000, 150))
    return Flow((*points_km, (-24, 0), (-6, 0)), share, profile)


def _departure(share: float, *points_km: Point) -> Flow:
    return Flow(((4, 0), (16, 0), *points_km), share, ((1_000, 170), (4_500, 230), (10_000, 280), (19_000, 340)))


ENROUTE = Scenario(
    rules="china",
    outline_km=((-170, -70), (-60, -130), (120, -120), (175, 10), (110, 125), (-120, 120)),
    floor_fl=290,
    ceiling_fl=410,
    flows=(
        *_both_ways(3, (-220, -20), (-70, 10), (60, 0), (230, 35)),
        *_both_ways(2, (-170, 160), (-70, 10), (10, -70), (80, -180)),
        *_both_ways(1.5, (-150, -150), (10, -70), (60, 0), (150, 165)),
        *_both_ways(1, (-200, 85), (-10, 80), (195, 75)),
        Flow(((0, 180), (-10, 80), (10, -70), (-10, -185)), 2.5),
        Flow(((125, -170), (105, -50), (60, 0), (45, 180)), 2.5),
    ),
    flights_per_hour=77,
    period_s=60,
    warning_s=(180, 480),
    manoeuvres=(
        *(Manoeuvre("level", level_ft=feet) for feet in (2000, -2000, 1000, -1000)),
        *(Manoeuvre("vector", sidestep_km=km) for km in (14, -14, 24, -24)),
    ),
)

APPROACH = Scenario(
    rules="terminal",
    outline_km=((-75, -35), (-35, -70), (40, -70), (75, -30), (75, 30), (40, 70), (-35, 70), (-75, 35)),
    floor_fl=10,
    ceiling_fl=190,
    flows=(
        _arrival(1.5, (95, 55), (25, 28), (-22, 16)),
        _arrival(1.2, (90, -62), (20, -28), (-22, -16)),
        _arrival(1.3, (-95, 62), (-62, 32), (-40, 10)),
        _arrival(1.0, (-80, -80), (-55, -38), (-40, -10)),
        _departure(1.8, (22, 32), (-10, 95)),
        _departure(1.7, (24, -32), (0, -95)),
        _departure(1.5, (45, 0), (105, 0)),
    ),
    flights_per_hour=30,
    period_s=1800,
    warning_s=(120, 300),
    manoeuvres=(
        *(Manoeuvre("speed", delay_s=seconds) for seconds in (30, 60)),
        *(Manoeuvre("level", level_ft=feet) for feet in (1500, -1500)),
        *(
            Manoeuvre("vector", sidestep_km=km, delay_s=seconds)
            for km, seconds in ((7, 0), (-7, 0), (7, 110), (-7, 160))
        ),
    ),
)

SCENARIOS = {"enroute": ENROUTE, "approach": APPROACH}
