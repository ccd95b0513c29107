"""Both analyses of one series, as plain values."""

from typing import Any

from sectorcast.base.errors import NotAnalysable
from sectorcast.base.units import Floats
from sectorcast.chaos.paper import identify
from sectorcast.chaos.verdict import judge, label


def unanalysed(reason: str) -> dict[str, Any]:
    return {
        "lyapunov": None,
        "lyapunov_interval": None,
        "lyapunov_declined": reason,
        "delay": None,
        "dimension": None,
        "verdict": label(False),
        "reason": reason,
        "treatment": None,
        "paper_lyapunov": None,
        "paper_delay": None,
        "paper_dimension": None,
        "paper_verdict": label(False),
        "paper_reason": reason,
    }


def both_verdicts(series: Floats, cycle: int | None = None, seed: int = 0) -> dict[str, Any]:
    """The sound result and the paper's. Where one is impossible its numbers are None and it says why."""
    summary = unanalysed("")
    try:
        verdict = judge(series, cycle, seed)
        exponent = verdict.exponent
        summary.update(
            lyapunov_declined=exponent.declined or None,
            verdict=label(verdict.chaotic),
            reason=verdict.reason,
            treatment=verdict.treatment,
        )
        if not exponent.declined:
            summary.update(
                lyapunov=exponent.value,
                lyapunov_interval=[exponent.low, exponent.high],
                delay=exponent.delay,
                dimension=exponent.dimension,
            )
    except NotAnalysable as error:
        summary.update(reason=str(error), lyapunov_declined=str(error))
    try:
        paper = identify(series)
        summary.update(
            paper_lyapunov=paper.exponent,
            paper_delay=paper.embedding.delay,
            paper_dimension=paper.embedding.dimension,
            paper_verdict=label(paper.chaotic),
            paper_reason=f"The delay is {paper.delay_rule}. The dimension is {paper.dimension_rule}.",
        )
    except NotAnalysable as error:
        summary.update(paper_reason=str(error))
    return summary
