"""Verdicts and key figures, on tables whose answer is known."""

import nbformat
import pytest

from sectorcast.base.errors import SectorcastError
from sectorcast.papers import claims
from sectorcast.papers.claim import NOT_TESTABLE, SUPPORTED
from sectorcast.report.findings import read_findings
from sectorcast.report.provenance import record
from sectorcast.study.study import load_study


@pytest.fixture
def findings(tmp_path):
    """From a correlation chapter that gave these verdicts."""

    def read(*said):
        verdicts = [{"claim": claim.words, "verdict": verdict, "shown": shown} for claim, verdict, shown in said]
        output = nbformat.v4.new_output("display_data", metadata={"verdicts": verdicts})
        (tmp_path / "notebooks").mkdir(exist_ok=True)
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(outputs=[output])])
        nbformat.write(notebook, tmp_path / "notebooks/02-correlation.ipynb")
        return read_findings(tmp_path, record(load_study("swiss-day"), False, []))

    return read


def test_a_claim_is_untestable_only_where_its_chapter_says_why(findings):
    negative, no_lag = claims.correlation_is_negative, claims.strongest_at_no_lag
    with pytest.raises(SectorcastError, match="neither judged the claim 'That correlation is strongest at lag 0'"):
        findings((negative, SUPPORTED, "r"))
    found = findings((negative, SUPPORTED, "r"), (negative, NOT_TESTABLE, "part"), (no_lag, NOT_TESTABLE, "why"))
    assert found.claims[["verdict", "this_data"]].to_numpy().tolist() == [
        [SUPPORTED, "r"],
        [NOT_TESTABLE, "why"],
    ]
    assert list(found.left_out) == ["the claims of model-benchmark", "the claims of chaos"]
