"""The exponent on the flows of `dysts`, beside nolds: first coordinate, 15 samples an orbit, n = 2,000.

Needs the `bench` extra. The first run integrates the flows, which takes about five minutes a half.
"""

import argparse
import warnings
from pathlib import Path

import pandas as pd
from chaos_flows import LEFT_OUT, MIN_GROWTH_PER_ORBIT, SAMPLES_PER_ORBIT, cached_flow, halves

from sectorcast.chaos import judge
from sectorcast.chaos.supporting import nolds

LENGTH = 2000


def score(name, cache):
    series, truth = cached_flow(name, cache)
    verdict = judge(series[:LENGTH])
    found = verdict.exponent
    return {
        "flow": name,
        "truth": truth,
        "sectorcast": found.value,
        "low": found.low,
        "high": found.high,
        "nolds": nolds.lyap_r(series[:LENGTH], fit="poly"),
        "called chaotic": verdict.chaotic,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("half", choices=["development", "held"], help="tuning on the held half would spoil it")
    parser.add_argument("--cache", type=Path, default=Path("data/cache/dysts"), help="where the orbits are kept")
    options = parser.parse_args()
    warnings.simplefilter("ignore", RuntimeWarning)  # nolds' remarks on its own defaults
    names = [name for name in halves()[options.half] if name not in LEFT_OUT]
    flows = pd.DataFrame([score(name, options.cache) for name in names]).set_index("flow")
    print(flows.round(4).to_string())

    regular = flows["truth"] * SAMPLES_PER_ORBIT < MIN_GROWTH_PER_ORBIT
    chaotic = flows[~regular]
    answered = chaotic.dropna()
    errors = 100 * (chaotic[["sectorcast", "nolds"]].div(chaotic["truth"], axis=0) - 1).abs()
    errors["nolds, where we answer"] = errors["nolds"][answered.index]
    print("\nError on the chaotic flows, %", errors.agg(["count", "median", "mean"]).round(1).to_string(), sep="\n")
    print(f"Declined: {len(chaotic) - len(answered)} of {len(chaotic)}")
    covered = answered["truth"].between(answered["low"], answered["high"])
    width = ((answered["high"] - answered["low"]) / 2 / answered["truth"]).median()
    print(f"Intervals that hold the truth: {covered.sum()} of {len(covered)}; median half-width {width:.0%}")
    for kind, group in {"chaotic": chaotic, "periodic or quasi-periodic": flows[regular]}.items():
        print(f"Called chaotic: {group['called chaotic'].sum()} of {len(group)} {kind} orbits")


if __name__ == "__main__":
    main()
