"""The LSTM paper's model."""

from typing import Any

import numpy as np
import pandas as pd

from sectorcast.base.units import Floats
from sectorcast.forecast.model import TunedModel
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
        from sectorcast.forecast.network import network  # Keras takes seconds to import

        task, settings = self.task, dict(self.settings)
        self.network = network(settings.pop("units"), inputs.shape[1:])
        self.scale = float(np.sqrt(np.mean(actual**2))) or 1.0
        settings |= {"epochs": task.lstm_epochs, "seed": task.seed, "loss": task.lstm_loss}
        self.epochs = list(self.network.train(inputs, actual / self.scale, **settings))

    def evaluate(self, inputs: Floats) -> Floats:
        return self.network.predict(self.epochs[-1][0], inputs) * self.scale

    def loss_curves(self, moments: Moments, actual: Floats) -> pd.DataFrame:
        """The loss by epoch, in the units of the count: in training, and on the given held-out moments."""
        power = {"mae": 1, "mse": 2}[self.task.lstm_loss]
        inputs = self.inputs(moments)
        curves = [
            {
                "epoch": epoch,
                "training": float(loss) * self.scale**power,
                "validation": np.mean(np.abs(self.network.predict(weights, inputs) * self.scale - actual) ** power),
            }
            for epoch, (weights, loss) in enumerate(self.epochs, start=1)
        ]
        return pd.DataFrame(curves)
