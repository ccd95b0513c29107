import numpy as np
import pytest

from sectorcast.airspace.routes import WGS84
from sectorcast.base.units import M_PER_NM
from sectorcast.safety.places import in_words

HONOLULU = -157.9202, 21.3178
TAVEUNI = -179.877, -16.6906


@pytest.mark.parametrize(
    ("field", "bearing_deg", "away_nm", "words"),
    [
        (HONOLULU, 180, 40, "40 NM S of Daniel K Inouye (PHNL)"),
        (HONOLULU, 100, 2, "Daniel K Inouye (PHNL)"),
        (TAVEUNI, 247, 9, "9 NM WSW of Matei (NFNM)"),  # across the date line
    ],
)
def test_a_place_is_given_from_the_nearest_airport(field, bearing_deg, away_nm, words):
    east, north, _ = WGS84.fwd(*field, bearing_deg, away_nm * M_PER_NM)
    assert in_words(north, east) == [words]
    assert in_words([np.nan, north], [east, east]) == ["", words]


def test_no_places_give_no_words():
    assert in_words([], []) == []
