"""Power and false alarms of the verdict on Poisson counts. It is not told the length of any cycle.

The intensity's SD is 45% to 70% of its mean. It is linear in the driver for even seeds, exponential for odd ones.
"""

import argparse
import time
import zlib
from functools import partial

import numpy as np
import pandas as pd
from chaos_intensities import RATES, SHAPES
from chaos_systems import further_systems, unseen_systems

from sectorcast.base.errors import NotAnalysable
from sectorcast.chaos import judge
from sectorcast.chaos.power import counts_driven_by
from sectorcast.chaos.series import standardise
from sectorcast.chaos.systems import SYSTEMS

FIRST_SEED = 5000
DEVELOPED_ON = ("Ricker", "Lozi", "cubic map", "Ikeda", "Chua")


def from_rate(rate, rng, length, mean, seed):
    intensity = rate(rng, length)
    return rng.poisson(mean * intensity / intensity.mean()).astype(float)


def from_shape(shape, rng, length, mean, seed):
    values, contrast = shape(rng, length), rng.uniform(0.45, 0.7)
    if seed % 2:
        return from_rate(lambda *_: np.exp(contrast * standardise(values)), rng, length, mean, seed)
    return counts_driven_by(values, mean, rng, contrast)


def driven_by(systems):
    return {
        name: partial(from_shape, lambda rng, length, system=system: system.sample(length, rng.integers(2**32)))
        for name, system in systems.items()
    }


GROUPS = {
    "drivers": lambda: driven_by(SYSTEMS | {name: s for name, s in further_systems().items() if name in DEVELOPED_ON}),
    "unseen": lambda: driven_by(unseen_systems()),
    "nulls": lambda: (
        {name: partial(from_rate, rate) for name, rate in RATES.items()}
        | {name: partial(from_shape, shape) for name, shape in SHAPES.items()}
    ),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("group", choices=GROUPS, help="chaotic drivers, those not developed on, or no chaos")
    parser.add_argument("--trials", type=int, default=20, help="for each kind")
    parser.add_argument("--length", type=int, default=256)
    parser.add_argument("--mean", type=float, default=8)
    options = parser.parse_args()
    rows = []
    for kind, draw in GROUPS[options.group]().items():
        for seed in range(FIRST_SEED, FIRST_SEED + options.trials):
            rng = np.random.default_rng([seed, zlib.crc32(kind.encode())])
            counts, start = draw(rng, options.length, options.mean, seed), time.process_time()
            try:
                verdict = judge(counts)
                outcome = all(check.passed for check in verdict.checks[:2]), verdict.chaotic
            except NotAnalysable:
                outcome = False, False
            rows.append((kind, *(100 * found for found in outcome), time.process_time() - start))
    calls = pd.DataFrame(rows, columns=["kind", "beats surrogates, %", "chaotic, %", "CPU seconds"]).set_index("kind")
    table = calls.groupby("kind", sort=False).mean()
    print(pd.concat([table, table.mean().to_frame("all").T]).round(2).to_string())


if __name__ == "__main__":
    main()
