"""The evidence on whether a series is chaotic."""

from dataclasses import dataclass
from typing import Literal

from sectorcast.base.units import Floats
from sectorcast.chaos.exponent import Exponent

# Beating all of 19 surrogates is a one-sided test at 5%.
SURROGATES = 19
BEATS_RIVALS = "beats linear models"
DIVERGES = "neighbours diverge"


def label(chaotic: bool) -> str:
    return "chaotic" if chaotic else "no evidence"


@dataclass(frozen=True)
class Check:
    """One condition for chaos, and a sentence on how the series fared."""

    name: str
    passed: bool
    finding: str


@dataclass(frozen=True)
class Verdict:
    """The evidence on one series. Errors are held-out prediction errors, in SDs of the series.

    The `treatment` is "counts" if the map was fitted to an intensity hidden behind counting noise.
    """

    treatment: Literal["direct", "counts"]
    exponent: Exponent
    error: float
    iaaft_errors: Floats
    shuffle_errors: Floats
    beats_rivals: Check
    diverges: Check
    cycle: int
    samples: int

    @property
    def checks(self) -> list[Check]:
        shuffles = f"shuffles within a cycle of {self.cycle} samples" if self.cycle > 1 else "shuffles"
        return [
            self._surrogate_check("beats IAAFT surrogates", self.iaaft_errors, "IAAFT surrogates"),
            self._surrogate_check("beats calendar shuffles", self.shuffle_errors, shuffles),
            self.beats_rivals,
            self.diverges,
        ]

    @property
    def chaotic(self) -> bool:
        return all(check.passed for check in self.checks)

    @property
    def reason(self) -> str:
        """The findings that decided it: those that failed, or all of them."""
        text = "; ".join(check.finding for check in self.checks if self.chaotic or not check.passed)
        return f"{text[0].upper()}{text[1:]}."

    def __repr__(self) -> str:
        checks = (f"- {'passed' if check.passed else 'failed'}: {check.finding}" for check in self.checks)
        return "\n".join([f"Verdict: {label(self.chaotic)}", repr(self.exponent), *checks])

    def __bool__(self) -> bool:
        return self.chaotic

    def _surrogate_check(self, name: str, errors: Floats, kind: str) -> Check:
        unbeaten = int((errors <= self.error).sum())
        outcome = f"no easier to predict than {unbeaten} of" if unbeaten else "easier to predict than all"
        return Check(name, unbeaten == 0, f"the series is {outcome} {len(errors)} {kind}")
