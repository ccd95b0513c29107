"""Showing the verdict on a claim in its chapter, and collecting the verdicts for the findings."""

from pathlib import Path
from typing import Any

import pandas as pd

from sectorcast.base.errors import SectorcastError
from sectorcast.papers.claim import NOT_SUPPORTED, NOT_TESTABLE, SUPPORTED, Claim
from sectorcast.report.show import attempt, text
from sectorcast.study.bundled import chapter_of


def show_claim(judged: Claim, *evidence: Any) -> None:
    with attempt(f"the claim '{judged.words}'", [judged]):
        holds, shown = judged.judge(*evidence)
        verdict = SUPPORTED if holds else NOT_SUPPORTED
        verdicts = [{"claim": judged.words, "verdict": verdict, "shown": shown}]
        text(f"*The paper's claim: {judged.words}.* It is **{verdict}** here. {shown}", verdicts=verdicts)


def collect_verdicts(notes: dict[Path, list[dict[str, Any]]], brief: bool) -> tuple[pd.DataFrame, dict[str, str]]:
    rows, left_out = ([], {}) if brief else _claims(notes)
    return pd.DataFrame(rows, columns=["paper", "claim", "this_data", "verdict", "evidence"]), left_out


def _claims(notes: dict[Path, list[dict[str, Any]]]) -> tuple[list[tuple[str, ...]], dict[str, str]]:
    """A row for each claim that has a verdict, and why the others have none."""
    from sectorcast.papers.claims import CLAIMS  # which loads every model

    said = [verdict for own in notes.values() for note in own for verdict in note.get("verdicts", [])]
    # A judgement stands, even if some other part of its analysis was impossible. Otherwise the first reason does.
    judged = [one for one in said if one["verdict"] != NOT_TESTABLE]
    verdicts = {one["claim"]: one for one in [*reversed(said), *judged]}
    rows: list[tuple[str, ...]] = []
    left_out = {}
    for claim in CLAIMS:
        if verdict := verdicts.get(claim.words):
            rows.append((claim.paper, claim.words, verdict["shown"], verdict["verdict"], claim.link))
        elif chapter := next((path for path in notes if chapter_of(path) == claim.chapter), None):
            raise SectorcastError(
                f"{chapter.name} neither judged the claim '{claim.words}' nor said why it could not. Put its "
                "`show.claim` back; `sectorcast init` writes a fresh copy."
            )
        else:
            left_out[f"the claims of {claim.chapter}"] = "That chapter is not among this study's notebooks."
    return rows, left_out
