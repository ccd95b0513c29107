"""Made-up series."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter

SMALL_LSTM = {"lstm_units": [4], "lstm_batch_sizes": [32], "lstm_learning_rates": [0.1, 0.01], "lstm_epochs": 5}


def autoregressive(length, memory, rng):
    return lfilter([np.sqrt(1 - memory**2)], [1, -memory], rng.normal(size=length))


def traffic_series(length=280, seed=0, period="30min"):
    """Counts that are Poisson in volume squared."""
    rng = np.random.default_rng(seed)
    volume = np.round(20 + 5 * autoregressive(length, 0.9, rng)).clip(2)
    columns = {
        "volume": volume,
        "density": volume * rng.uniform(0.008, 0.012, length),
        "velocity": rng.normal(830, 10, length),
        "conflicts": rng.poisson(volume**2 / 200).astype(float),
    }
    return pd.DataFrame(columns, index=pd.date_range("2024-06-01", periods=length, freq=period, tz="UTC", name="time"))
