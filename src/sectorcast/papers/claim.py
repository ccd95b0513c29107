"""A claim of one of the papers, and what its judge finds."""

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

SUPPORTED, INCONCLUSIVE, NOT_SUPPORTED = "supported", "inconclusive", "not supported"
NOT_TESTABLE = "not testable here"
THIS_DATA, SYNTHETIC = "this data", "synthetic series"
ENOUGH_POWER = 0.8


@dataclass(frozen=True)
class Finding:
    """A verdict, and the one effect that decided it. Every size is in the unit of `measure`; NaN is unknown."""

    verdict: str
    this_data: str  # what was seen, in a sentence or two
    tests: pd.DataFrame  # every test behind the verdict, for a reader
    measure: str
    effect: float
    low: float
    high: float
    claimed: float
    no_effect: float
    power: float  # the chance of `supported` in a study like this one, were the claim true
    smallest_visible: float  # the effect that would be found ENOUGH_POWER of the time
    days_needed: float  # for that power against the claimed effect
    sensitivity: str  # those three, in words


@dataclass(frozen=True)
class Claim:
    name: str
    paper: str
    words: str
    rule: str
    chapter: str
    judge: Callable[..., Finding]
    rests_on: str = THIS_DATA

    @property
    def table(self) -> str:
        """The name of the table of its tests."""
        return f"claim-{self.name}"
