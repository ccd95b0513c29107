"""The LSTM paper's model."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from sectorcast.base.units import Floats
from sectorcast.forecast.model import TunedModel, validation_split
from sectorcast.forecast.moments import Moments


class Lstm(TunedModel):
    def grid(self) -> dict[str, tuple[Any, ...]]:
        task = self.task
        return {
            "batch_size": task.lstm_batch_sizes,
            "learning_rate": task.lstm_learning_rates,
            "units": task.lstm_units,
        }

    @property
    def tuned_on(self) -> str:
        """On a rare count, the least MAE would go to whichever network had not learnt the mean."""
        return {"mae": "mae", "mse": "rmse"}[self.task.lstm_loss]

    def regress(self, inputs: Floats, actual: Floats) -> None:
        ((self.weights, _),) = self._training(inputs, actual, self.task.lstm_epochs)

    def evaluate(self, inputs: Floats) -> Floats:
        from sectorcast.forecast import network

        return network.predict(self.weights, inputs) * self.scale

    def loss_curves(self, moments: Moments, actual: Floats) -> pd.DataFrame:
        """Train on the head of the moments, and give the loss there and on their tail by epoch, in the count's unit."""
        head, tail = validation_split(len(moments))
        power, curves = {"mae": 1, "mse": 2}[self.task.lstm_loss], []
        self.prepare(moments.take(head), actual[head])
        inputs = self.inputs(moments)
        for epoch, (weights, loss) in enumerate(self._training(inputs[head], actual[head], 1), start=1):
            self.weights = weights
            validation = np.mean(np.abs(self.evaluate(inputs[tail]) - actual[tail]) ** power)
            curves.append({"epoch": epoch, "training": loss * self.scale**power, "validation": validation})
        return pd.DataFrame(curves)

    def _training(self, inputs: Floats, actual: Floats, reported_every: int) -> Iterator[tuple[Any, float]]:
        from sectorcast.forecast import network  # Keras takes seconds to import

        task, self.scale = self.task, float(np.sqrt(np.mean(actual**2))) or 1.0
        fixed: dict[str, Any] = {"epochs": task.lstm_epochs, "seed": task.seed, "loss": task.lstm_loss}
        return network.train(inputs, actual / self.scale, **self.settings, **fixed, reported_every=reported_every)
