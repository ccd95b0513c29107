"""Showing the verdict on a claim in its chapter, and collecting the verdicts for the findings."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sectorcast.base.errors import SectorcastError
from sectorcast.papers.claim import NOT_TESTABLE, SYNTHETIC, Claim
from sectorcast.report.show import attempt, table, text
from sectorcast.study.bundled import chapter_of

SIZES = ["effect", "low", "high", "claimed", "no_effect", "power", "smallest_visible", "days_needed"]
COLUMNS = ["paper", "claim", "this_data", "verdict", "evidence", "rests_on", "sensitivity", "measure", *SIZES]


def show_claim(claim: Claim, *evidence: Any) -> None:
    """The findings link to the table of its tests, so the verdict and the rule are shown with that."""
    with attempt(f"the claim '{claim.words}'", [claim]):
        found = claim.judge(*evidence)
        basis = f", on {SYNTHETIC} and not on this data" if claim.rests_on == SYNTHETIC else ""
        table(found.tests, claim.table, f"The claim “{claim.words}”: {found.verdict}{basis}.")
        record = {"claim": claim.words, "verdict": found.verdict, "shown": found.this_data}
        record |= {"evidence": f"#table-{claim.table}", "sensitivity": found.sensitivity, "measure": found.measure}
        sizes = {name: float(size) for name in SIZES if np.isfinite(size := getattr(found, name))}
        text(f"**Rule.** {claim.rule}\n\n**Power.** {found.sensitivity}", verdicts=[record | sizes])


def collect_verdicts(notes: dict[Path, list[dict[str, Any]]], brief: bool) -> tuple[pd.DataFrame, dict[str, str]]:
    """A row for each claim that has a verdict, and why the others have none."""
    rows, left_out = ([], {}) if brief else _claims(notes)
    return pd.DataFrame(rows, columns=COLUMNS), left_out


def for_reading(verdicts: pd.DataFrame) -> pd.DataFrame:
    """The columns that a reader needs, as text."""
    synthetic = np.where(verdicts["rests_on"] == SYNTHETIC, f" ({SYNTHETIC})", "")
    columns = {
        "claim": verdicts["claim"] + synthetic,
        "verdict": verdicts["verdict"],
        "this_data": verdicts["this_data"],
        "power": verdicts["sensitivity"],
        "evidence": verdicts["evidence"],
    }
    return pd.DataFrame(columns)


def _claims(notes: dict[Path, list[dict[str, Any]]]) -> tuple[list[dict[str, Any]], dict[str, str]]:
    from sectorcast.papers.claims import CLAIMS  # which loads every model

    said = [verdict for own in notes.values() for note in own for verdict in note.get("verdicts", [])]
    # A judgement stands, even if some other part of its analysis was impossible. Otherwise the first reason does.
    judged = [one for one in said if one["verdict"] != NOT_TESTABLE]
    verdicts = {one["claim"]: one for one in [*reversed(said), *judged]}
    rows, left_out = [], {}
    for claim in CLAIMS:
        if verdict := verdicts.get(claim.words):
            about = {"paper": claim.paper, "rests_on": claim.rests_on, "evidence": f"#{claim.chapter}"}
            rows.append(about | verdict | {"this_data": verdict["shown"]})
        elif chapter := next((path for path in notes if chapter_of(path) == claim.chapter), None):
            raise SectorcastError(
                f"{chapter.name} neither judged the claim '{claim.words}' nor said why it could not. Put its "
                "`show.claim` back; `sectorcast init` writes a fresh copy."
            )
        else:
            left_out[f"the claims of {claim.chapter}"] = "That chapter is not among this study's notebooks."
    return rows, left_out
