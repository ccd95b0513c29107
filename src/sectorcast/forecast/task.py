"""What is to be forecast, and the settings of the models that try."""

from typing import Annotated, Literal

from pydantic import Field, PositiveFloat, PositiveInt

from sectorcast.base.settings import Listed, Settings, Word
from sectorcast.stats.bootstrap import Seed

NotEmpty = Field(min_length=1)


class ModelSettings(Settings):
    target: str = "conflicts"
    horizon: PositiveInt = 1
    look_back: Annotated[int, Field(ge=1, le=1440)] = 1
    seed: Seed = 1

    lstm_units: Annotated[tuple[PositiveInt, ...], NotEmpty, Listed] = (10, 20, 30)
    lstm_batch_sizes: Annotated[tuple[PositiveInt, ...], NotEmpty, Listed] = (120, 180, 240, 300, 360)
    lstm_learning_rates: Annotated[tuple[PositiveFloat, ...], NotEmpty, Listed] = (0.1, 0.01, 0.001)
    lstm_epochs: PositiveInt = 50
    lstm_loss: Annotated[Literal["mae", "mse"], Word] = "mae"

    replays: Annotated[int, Field(ge=0, le=100)] = 10


class Task(ModelSettings):
    total: bool = False  # the sum of the next `horizon` periods, not the last of them alone
    covariates: Annotated[tuple[str, ...], Listed] = ()

    @property
    def periods(self) -> int:
        """How many the count covers."""
        return self.horizon if self.total else 1
