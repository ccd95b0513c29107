"""Counts added up over a few periods. Sums of Poisson counts are Poisson, and a slow flow becomes a map."""

from dataclasses import dataclass

import numpy as np

from sectorcast.base.units import Floats
from sectorcast.chaos.orbit import MEMORY_CORRELATION
from sectorcast.chaos.series import MIN_SAMPLES, busiest_stretch, longest_span, runs
from sectorcast.stats.lags import autocorrelation

MAX_BINS = 4096
MIN_SIGNAL_SHARE = 0.05


@dataclass(frozen=True)
class Bins:
    """Bins of `width` samples, and the stretch of them that is examined."""

    width: int
    stretch: slice

    @classmethod
    def of(cls, counts: Floats) -> Bins:
        """As wide as the intensity's memory: its autocorrelation is that of the counts, less their known noise."""
        signal_share = max(1 - np.nanmean(counts) / np.nanvar(counts), MIN_SIGNAL_SHARE)
        correlation = np.append(autocorrelation(counts, runs(counts)), 0) / signal_share
        observed = int(np.count_nonzero(~np.isnan(counts)))
        widest = min(observed // MIN_SAMPLES, longest_span(counts, 2 * observed // 3) // 8)
        for width in range(min(int(np.argmax(correlation < MEMORY_CORRELATION)), widest), 1, -1):
            totals = cls(width, slice(None)).totals(counts)
            if np.nanstd(totals) > 0:  # the only events may lie in a bin that a gap or the end cuts short
                return cls(width, busiest_stretch(totals, MAX_BINS))
        return cls(1, busiest_stretch(counts, MAX_BINS))

    def totals(self, values: Floats) -> Floats:
        """A bin with a sample missing is missing."""
        whole = len(values) // self.width * self.width
        return values[:whole].reshape(-1, self.width).sum(axis=1)[self.stretch]
