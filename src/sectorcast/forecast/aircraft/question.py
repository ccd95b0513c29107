"""What is asked of the aircraft for one target and one period ahead."""

from dataclasses import dataclass

import numpy as np

from sectorcast.airspace.rules import PAPER_ZONE, Rules, load_rules, minima
from sectorcast.base.errors import NotAnalysable
from sectorcast.base.measures import COUNTS
from sectorcast.base.settings import ExtractionSettings
from sectorcast.base.units import Floats, Ints
from sectorcast.extract.resolution import followed_s
from sectorcast.forecast.aircraft.sky import Live

VOLUME = "volume"
TARGETS = (VOLUME, *COUNTS)
FURTHEST_S, FADING_S = 4200, 600  # aircraft are followed so far, and count for less towards the end
SHORT_LEG_S, SHORT_STRETCH_S, LONG_LEG_S = 30, 360, 60


@dataclass(frozen=True)
class Question:
    """Will a pair be inside the minima, or due to be within the look-ahead, in this stretch after the moment?

    If not `of_pairs`, it is whether an aircraft will be in the sector.
    """

    start_s: int
    end_s: int
    rules: Rules
    margin_ft: float = 0  # added to the vertical minimum
    look_ahead_s: float = 0
    of_pairs: bool = True
    counts_formations: bool = False
    counted_after_s: int = 0  # from the event to the time at which the series has it
    earlier_s: int = 0  # the moment is this long before the forecast is made

    def limits(self, live: Live, a: Ints, b: Ints) -> tuple[Floats, Floats]:
        """Each pair's lateral and vertical limit, by its present altitudes."""
        lateral_m, vertical_ft = minima(self.rules, live.altitude_ft[a], live.altitude_ft[b])
        return lateral_m, vertical_ft + self.margin_ft

    @property
    def is_within_reach(self) -> bool:
        return self.start_s < FURTHEST_S

    @property
    def weight(self) -> float:
        return float(np.clip((FURTHEST_S - self.start_s) / FADING_S, 0, 1))

    @property
    def times_s(self) -> Floats:
        """The ends of the legs into which the stretch is cut."""
        length_s = min(self.end_s, FURTHEST_S) - self.start_s
        legs = max(length_s // (SHORT_LEG_S if self.end_s <= SHORT_STRETCH_S else LONG_LEG_S), 1)
        return self.start_s + np.linspace(0, length_s, legs + 1)


def question_for(target: str, horizon: int, settings: ExtractionSettings) -> Question:
    if target not in TARGETS:
        raise NotAnalysable(f"This model forecasts counts of aircraft and pairs: {', '.join(TARGETS)}.")
    start_s, end_s, rules = (horizon - 1) * settings.period_s, horizon * settings.period_s, load_rules(settings)
    if target == VOLUME:
        return Question(start_s, end_s - settings.step_s + 1, rules, of_pairs=False)
    if target == "paper_conflicts":
        return Question(start_s, end_s - 59, PAPER_ZONE, counts_formations=True)
    if target in ("passings", "losses"):
        return Question(start_s, end_s, rules, rules.tolerance_ft * (1 if target == "passings" else -1))
    # An intervention is counted minutes after its conflict ends, so the pairs are looked at no later than that end.
    after_s = followed_s(settings) if target == "interventions" else 0
    earlier_s = max(after_s - start_s, 0)
    stretch_s = start_s - after_s + earlier_s, end_s - after_s + earlier_s
    return Question(
        *stretch_s, rules, -rules.tolerance_ft, settings.look_ahead_s, counted_after_s=after_s, earlier_s=earlier_s
    )
