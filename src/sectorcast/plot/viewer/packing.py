"""What the viewer draws, made small. Packed, a user's text is also beyond the reach of any HTML parser."""

import base64
import gzip
from typing import Any

import msgspec
import numpy as np

from sectorcast.base.units import Floats
from sectorcast.plot.geography import Backdrop, Fields
from sectorcast.plot.replay import Flown, Replay

# Steps to a second, a mile east, a mile north and a foot.
MEASURED, REPORTED, COARSE = (1000, 10_000, 10_000, 10), (10, 1000, 1000, 1), (10, 50, 50, 0.04)
GROUND_STEPS_PER_NM = 50
TRAFFIC_STEP_S = 10
MOST_REPORTS = 1500


def packed(content: Any) -> str:
    """JSON, compressed, in base 64."""
    text = msgspec.json.encode(content, enc_hook=lambda array: array.tolist())
    return base64.b64encode(gzip.compress(text, 6, mtime=0)).decode()


def points(rows: Floats, steps: tuple[float, ...]) -> dict[str, Any]:
    """Each column as the changes from row to row, in whole steps."""
    whole = np.rint(rows * steps).astype(int)
    whole[1:] -= whole[:-1].copy()
    return {"steps": steps, "changes": whole.T}


def ground(drawn: Backdrop, fields: Fields, steps: float) -> dict[str, Any]:
    airports = {
        "label": fields.names,
        "at": points(fields.places, (20 * steps,) * 2),
        "room": fields.room.round(3),
    }
    return drawn.projected(lambda line: points(line, (steps, steps)))._asdict() | {"airports": airports}


def scene(replay: Replay, step_s: int) -> dict[str, Any]:
    event, every = replay.event, max(TRAFFIC_STEP_S // step_s, 1)
    own_ft = event.altitude_a_ft, event.altitude_b_ft
    return {
        "pair": [
            _flown(one, MEASURED, 1) | {"reports": points(_thinned(one.reports), REPORTED)} for one in replay.pair
        ],
        "traffic": [_flown(one, COARSE, every) for one in replay.traffic],
        "ground": ground(replay.ground, replay.airports, GROUND_STEPS_PER_NM),
        "span": replay.span_s,
        "during": [replay.after_s("start"), replay.after_s("end")],
        "projected": {"after": replay.after_s("closest"), "altitudes": own_ft} if event.kind == "conflict" else None,
        "minima": {"lateral": replay.lateral_minimum_nm, "vertical": replay.vertical_minimum_ft},
        "frame": replay.frame_nm,
        "scale": replay.scale_ft,
    }


def _flown(one: Flown, steps: tuple[float, ...], every: int) -> dict[str, Any]:
    return {"name": one.name, "lines": [points(line[::every], steps) for line in one.lines if len(line) > every]}


def _thinned(reports: Floats) -> Floats:
    return reports[:: len(reports) // MOST_REPORTS + 1]
