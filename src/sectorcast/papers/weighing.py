"""From estimated effects to one of three answers, with the power of the study that gave them.

A claim may be tried in several ways, and holds if it holds in one. Within a way, it needs every one of its effects.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
import scipy

from sectorcast.papers.claim import ENOUGH_POWER, INCONCLUSIVE, NOT_SUPPORTED, SUPPORTED, Finding
from sectorcast.stats.significance import LEVEL

BEST_FIRST = [SUPPORTED, INCONCLUSIVE, NOT_SUPPORTED]
MOST_DAYS = 3650


@dataclass(frozen=True)
class Effect:
    """An estimate that is above zero if the claim is true."""

    name: str
    estimate: float
    error: float  # its standard error
    claimed: float  # zero if only its sign is claimed, and then it takes no part in the power
    degrees: float = np.inf
    trial_share: float = 0  # of the variance, which more trials would cut and more days would not
    worst_of: int = 1  # the number of tests from which it was picked
    skew: float = 1  # the error above the estimate, over that below


@dataclass(frozen=True)
class Scale:
    """How effects are shown. `shown` is monotonic, and keeps zero."""

    heading: str
    unit: str
    decimals: int
    shown: Callable[[float], float]

    def words(self, effect: float) -> str:
        return f"{self.shown(effect):+z.{self.decimals}f}{self.unit}"

    @classmethod
    def of_log_ratio(cls, heading: str) -> Self:
        """Old over new, shown as a change in percent."""
        return cls(heading, "%", 0, lambda log_ratio: 100 * float(np.expm1(-log_ratio)))


@dataclass(frozen=True)
class Way:
    """One way of trying a claim, among `ways`. If `sized`, a clear effect that falls short of the claim is not it.

    Either wrong answer has a chance of at most LEVEL from the intervals. Any way could support the claim by chance, so
    the ways share that level on one side; any effect could exclude it, so the effects share it on the other. Neither
    side gets more than half, so no interval is narrower than a 95% one.
    """

    name: str
    effects: Sequence[Effect]
    ways: int
    sized: bool

    def bounds(self, effect: Effect) -> tuple[float, float]:
        tests = max(len(self.effects), 2) * effect.worst_of
        above = scipy.stats.t.isf(LEVEL / tests, effect.degrees) * effect.error * effect.skew
        return effect.estimate - self._critical(effect) * effect.error, effect.estimate + above

    def is_clear(self, effect: Effect) -> bool:
        return self.bounds(effect)[0] > 0

    def excludes(self, effect: Effect) -> bool:
        return self.bounds(effect)[1] < effect.claimed and (self.sized or not self.is_clear(effect))

    def power(self, multiple: float = 1) -> float:
        """Against that multiple of the claimed effects. They are taken as independent, which understates it."""
        chances = [
            scipy.stats.nct.sf(self._critical(one), min(one.degrees, 1e4), min(multiple * one.claimed / one.error, 37))
            for one in self.effects
            if one.claimed and one.error
        ]
        return float(np.prod(chances))

    @cached_property
    def visible_multiple(self) -> float:
        """The least multiple of the claimed effects against which there is enough power."""
        if self.power(0) >= ENOUGH_POWER:
            return 0
        if self.power(1e9) < ENOUGH_POWER:
            return np.inf
        return float(np.exp(scipy.optimize.brentq(lambda log: self.power(np.exp(log)) - ENOUGH_POWER, -50, 21)))

    @property
    def verdict(self) -> str:
        if any(map(self.excludes, self.effects)):
            return NOT_SUPPORTED
        if all(map(self.is_clear, self.effects)):
            return SUPPORTED
        unseen = any(one.claimed and not self.is_clear(one) for one in self.effects)
        return NOT_SUPPORTED if unseen and self.power() >= ENOUGH_POWER else INCONCLUSIVE

    @property
    def deciding(self) -> Effect:
        """The effect that does the claim the most harm."""
        return min(self.effects, key=lambda one: (not self.excludes(one), _standing(one)))

    @property
    def vaguest(self) -> Effect:
        return max((one for one in self.effects if one.claimed), key=lambda one: one.error / one.claimed)

    def reading(self, effect: Effect) -> str:
        if self.excludes(effect):
            return "the opposite" if self.bounds(effect)[1] < 0 else "short of the claim"
        return "as claimed" if self.is_clear(effect) else "unclear"

    def _critical(self, effect: Effect) -> float:
        return float(scipy.stats.t.isf(LEVEL / max(self.ways, 2), effect.degrees))


def weigh(
    ways: Mapping[str, Sequence[Effect]],
    scale: Scale,
    *,
    days: float = np.nan,
    trials: int = 0,
    trials_are: str = "trials",
    sized: bool = False,
    remark: str = "",
) -> Finding:
    """The verdict of the way that is kindest to the claim. `days` and `trials` are the size of the study."""
    tried = [Way(name, effects, len(ways), sized) for name, effects in ways.items()]
    verdict = min((way.verdict for way in tried), key=BEST_FIRST.index)
    # One way is enough to support a claim, but all must be closed to deny it, so then the vaguest speaks for it.
    best = (min if verdict == SUPPORTED else max)(
        (way for way in tried if way.verdict == verdict), key=lambda way: way.visible_multiple
    )
    effect, smallest = best.deciding, best.visible_multiple * best.vaguest.claimed
    low, high = sorted(map(scale.shown, best.bounds(effect)))
    days_needed, trials_needed = _needed(best, days, trials)
    sensitivity = "The interval excludes the claimed effect. " * bool(best.excludes(effect))
    sensitivity += f"The power against {scale.words(best.vaguest.claimed)} is {chance(best.power())}"
    sensitivity += f", and the smallest visible effect is {scale.words(smallest)}." if smallest < np.inf else "."
    more = [days_in_words(days_needed)] * int(days_needed > days)
    more += [f"about {_roughly(trials_needed):,.0f} {trials_are}"] * int(trials_needed > trials)
    if more:
        sensitivity += f" A power of {ENOUGH_POWER:.0%} would take {' and '.join(more)}."
    return Finding(
        verdict=verdict,
        this_data=" ".join(
            [*(_seen(way, scale) for way in sorted(tried, key=lambda way: way is not best)), remark]
        ).strip(),
        tests=pd.DataFrame([_row(way, one, scale) for way in tried for one in way.effects]),
        measure=effect.name + " (% change)" * (scale.unit == "%"),
        effect=scale.shown(effect.estimate),
        low=low,
        high=high,
        claimed=scale.shown(effect.claimed),
        no_effect=0,
        power=best.power(),
        smallest_visible=scale.shown(smallest) if smallest < np.inf else np.nan,
        days_needed=days_needed,
        sensitivity=sensitivity,
    )


def chance(share: float) -> str:
    return "over 99%" if share > 0.99 else "under 1%" if share < 0.01 else f"{share:.0%}"


def days_in_words(days: float) -> str:
    if days > MOST_DAYS:
        return "over ten years of data"
    return f"about {_roughly(days):,.0f} day{'s' * int(days > 1)} of data"


def _roughly(amount: float) -> float:
    return float(f"{np.ceil(amount):.2g}")


def _standing(effect: Effect) -> float:
    return effect.estimate / max(effect.error, 1e-12)


def _needed(way: Way, days: float, trials: int) -> tuple[float, float]:
    """Variance falls in proportion to the days and the trials. Trials are added only if they take half of its room."""
    if not 0 < way.visible_multiple < np.inf:
        return (np.inf if way.visible_multiple else days), trials
    growth = max(way.visible_multiple, 1) ** (4 / 3)  # a longer study also knows its errors better
    longer = replace(way, effects=[replace(one, degrees=one.degrees * growth) for one in way.effects])
    room = max(longer.visible_multiple, min(way.visible_multiple, 1.1)) ** -2
    share = way.vaguest.trial_share
    if share == 1:
        return np.nan, np.ceil(trials / room)
    kept = min(share, room / 2)
    return days * (1 - share) / (room - kept), np.ceil(trials * share / kept) if share > kept else trials


def _seen(way: Way, scale: Scale) -> str:
    row = _row(way, way.deciding, scale)
    return f"{row['test'][0].upper()}{row['test'][1:]}: {scale.words(way.deciding.estimate)} ({row['interval']})."


def _row(way: Way, effect: Effect, scale: Scale) -> dict[str, str]:
    return {
        "test": ", ".join(filter(None, [way.name, effect.name])),
        scale.heading: scale.words(effect.estimate),
        "interval": " to ".join(map(scale.words, sorted(way.bounds(effect), key=scale.shown))),
        "claimed": scale.words(effect.claimed) if effect.claimed else "its sign",
        "reading": way.reading(effect),
    }
