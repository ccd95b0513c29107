"""Mean relative error of the largest Lyapunov exponent, with automatic settings, beside the peers.

neurokit2 is no dependency of the project: install it to use --neurokit2.
"""

import argparse
import warnings
from itertools import product

import numpy as np
import pandas as pd
from chaos_systems import further_systems, unseen_systems

from sectorcast.chaos import lyapunov
from sectorcast.chaos.exponent import largest_exponent
from sectorcast.chaos.paper import identify
from sectorcast.chaos.supporting import nolds
from sectorcast.chaos.systems import SYSTEMS

FIRST_SEED = 2000
SETS = {"five": lambda: SYSTEMS, "further": further_systems, "unseen": unseen_systems}


def neurokit2_exponent(series):
    import neurokit2

    delay, _ = neurokit2.complexity_delay(series, delay_max=min(50, len(series) // 20))
    delay = 1 if np.isnan(delay) else int(delay)
    dimension, _ = neurokit2.complexity_dimension(series, delay=delay, dimension_max=10)
    return neurokit2.complexity_lyapunov(series, delay=delay, dimension=dimension)[0]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=6)
    parser.add_argument("--systems", choices=SETS, default="five", help="only unseen were not developed on")
    parser.add_argument("--neurokit2", action="store_true")
    parser.add_argument("--checked", action="store_true", help="the checked exponent, and not the first estimate")
    options = parser.parse_args()
    peers = {
        "paper": lambda series: identify(series).exponent,
        "nolds": lambda series: nolds.lyap_r(series, fit="poly"),
    }
    if options.neurokit2:
        peers["neurokit2"] = neurokit2_exponent
    warnings.simplefilter("ignore", RuntimeWarning)  # the peers' remarks on their own defaults

    rows = []
    systems = SETS[options.systems]()
    for (name, system), length, noise, seed in product(
        systems.items(), (256, 2000), (0, 0.05), range(FIRST_SEED, FIRST_SEED + options.seeds)
    ):
        series, truth = system.sample(length, seed, noise), system.exponent
        ours = (lyapunov if options.checked else largest_exponent)(series)
        estimates = {"sectorcast": ours.value} | {peer: estimate(series) for peer, estimate in peers.items()}
        rows.append(
            {"system": name, "n": length, "noise": noise}
            | {method: abs(value / truth - 1) for method, value in estimates.items()}
            | {"declined": bool(ours.declined)}
            | {"interval covers": np.nan if ours.declined else float(ours.low <= truth <= ours.high)}
            | {"interval half-width": (ours.high - ours.value) / truth}
        )
    percent = 100 * pd.DataFrame(rows).groupby(["system", "n", "noise"], sort=False).mean()
    for average in ("mean", "median"):
        table = percent.groupby(["n", "noise"]).agg(average).T
        print(f"\nThe {average} over systems, %", table.round(1).to_string(), sep="\n")
    by_system = percent["sectorcast"].unstack(["n", "noise"], sort=False)
    print("\nsectorcast by system, %", by_system.round(1).to_string(), sep="\n")


if __name__ == "__main__":
    main()
