"""A report's own files, as against any that a user has put beside them."""

from pathlib import Path

from sectorcast.io.output.ledger import Stamps, read_ledger

REPORT, MARKDOWN = "report", "Markdown export"


def own_stamps(report: Path) -> Stamps:
    ledger = read_ledger(report)
    return ledger.get(REPORT) or ledger.get(MARKDOWN) or {}


def own_files(report: Path, pattern: str) -> list[Path]:
    """A copy that has lost its hidden record is taken whole."""
    names = own_stamps(report)
    return sorted(path for path in report.glob(pattern) if not names or path.relative_to(report).as_posix() in names)
