"""How long the fitted trajectory model takes to forecast a minute with 2,000 made-up aircraft over a continent."""

import tempfile
import time

import numpy as np
from _continent import continent

from sectorcast.extract.pipeline import measure
from sectorcast.forecast.aircraft.models import Trajectory
from sectorcast.forecast.split import split_series
from sectorcast.forecast.task import Task

with tempfile.TemporaryDirectory() as folder:
    extraction = measure(continent(5400), folder)
    for target, horizon in (("passings", 1), ("conflicts", 1), ("conflicts", 5)):
        task = Task(target=target, horizon=horizon)
        split, model = split_series(extraction, task, "5:2"), Trajectory(task)
        model.fit(split.training, split.training_actual)
        times_s = []
        for row in range(6):
            started = time.perf_counter()
            model.predict(split.test.take(slice(row, row + 1)))
            times_s.append(time.perf_counter() - started)
        volume = extraction.series["volume"][split.test_times[0]]
        print(f"{target}, {horizon} min, {volume:,.0f} aircraft: {np.round(times_s, 2)} s")
