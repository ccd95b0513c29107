"""The few reports that show when the network was listening."""

import numpy as np
import pandas as pd
import pyarrow as pa

from sectorcast.base.units import Flags
from sectorcast.io.outages import LAST_HEARD_S, WITNESSES


def evidence(reports: pa.Table) -> Flags:
    """In each half minute, the first report and those of the last few aircraft. They show the same outages."""
    heard = reports.select(["time_s", "aircraft"]).to_pandas().sort_values("time_s", ascending=False, kind="stable")
    heard["slot"] = heard["time_s"] // LAST_HEARD_S
    latest = heard.drop_duplicates(["slot", "aircraft"]).groupby("slot").head(WITNESSES)
    return np.isin(np.arange(len(reports)), pd.concat([latest, heard.drop_duplicates("slot", keep="last")]).index)
