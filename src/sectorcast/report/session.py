"""The study that a notebook has open."""

import difflib
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sectorcast.base.errors import InputError
from sectorcast.base.settings import ExtractionSettings, Settings
from sectorcast.extract.folder import Extraction
from sectorcast.extract.pipeline import Job
from sectorcast.report.parameters import ABOUT_THE_RUN, KNOWN, typed_parameters
from sectorcast.report.watched_study import watched
from sectorcast.report.watching import unwatched
from sectorcast.study.cache import cached_extraction
from sectorcast.study.study import Study, load_study, overridden

PLACE = "SECTORCAST_CHAPTER"  # the variable that tells a report's kernel its `Place`
NOT_OPEN = "No study is open. First run: settings, data = sc.open_study()"
SOURCES = ("inputs", "dataset", "days")


class Place(Settings):
    """Where a chapter of a report finds the data and the other chapters, and where it writes."""

    extraction: Path
    report: Path
    out: Path


class RunSettings(Settings):
    study: str | Path = "swiss-day"
    overrides: dict[str, Any] = {}  # noqa: RUF012
    quick: bool = False
    out: str | Path = ""
    extraction: str | Path = ""


@dataclass(frozen=True)
class Session:
    run: RunSettings  # its overrides hold every setting that was typed
    study: Study
    data: Extraction
    place: Place | None
    typed: str | None  # the parameters cell, if that is where the settings came from


_open: list[Session] = []


def open_study(study: str | Path | None = None, **settings: Any) -> tuple[Study, Extraction]:
    """Load a study and measure its data, or take that from the cache. What `show` shows then belongs to this study.

    Parameters
    ----------
    study : str or path
        A study file or a bundled study. With no arguments, everything comes from the notebook's parameters cell.
    **settings
        Any setting of a study, where None leaves the study's own. Also `quick`; `out`, a folder for the tables and
        figures; and `extraction`, a folder to use in place of the study's inputs, whose own settings then rule.

    Returns
    -------
    The settings, as attributes of a `Study`, and the `Extraction`.

    Examples
    --------
    >>> import sectorcast as sc
    >>> settings, data = sc.open_study("simulated-week", days=0.05, period_s=300)
    >>> settings.rules, data.settings.period_s
    ('china', 300)
    """
    _open.clear()
    from_cell = study is None and not settings
    typed = typed_parameters() if from_cell else {"study": study, **settings}
    given = {name: value for name, value in typed.items() if value is not None or name not in KNOWN}
    run = RunSettings.checked({name: given.pop(name) for name in RunSettings.model_fields if name in given})
    for name in given.keys() - KNOWN:
        if similar := difflib.get_close_matches(name, ABOUT_THE_RUN, n=1, cutoff=0.75):
            raise InputError(f"There is no setting {name} (did you mean {similar[0]}?).")
    changes = overridden(run.overrides, given)
    with unwatched():  # a chapter depends on the settings that it reads, and not on their file
        chosen = load_study(run.study, changes, run.quick)
    place = Place.model_validate_json(os.environ[PLACE]) if PLACE in os.environ else None
    if place:
        if not from_cell:
            raise InputError("A chapter of a report opens the report's study. Call open_study with no arguments.")
        _require_the_reports_own(run, given, chosen)
        data = Extraction(place.extraction)
    elif run.extraction:
        data = Extraction(Path(run.extraction).expanduser())
        _require_no_contradiction(changes, chosen, data)
    else:
        data = cached_extraction(Job(*chosen.sources()))
    chosen, run = chosen.model_copy(update=dict(data.settings)), run.model_copy(update={"overrides": changes})
    chosen = watched(chosen, already_read=given) if place else chosen
    _open.append(Session(run, chosen, data, place, repr(typed) if from_cell else None))
    return chosen, data


def current() -> Session | None:
    """None in a notebook that has opened no study."""
    if _open and _open[0].typed not in (None, repr(typed_parameters())):
        raise InputError("The settings have changed since the study was opened. Rerun the cell that calls open_study.")
    if PLACE in os.environ and not _open:
        raise InputError(NOT_OPEN)
    return _open[0] if _open else None


def opened() -> Session:
    if (session := current()) is None:
        raise InputError(NOT_OPEN)
    return session


def _require_the_reports_own(run: RunSettings, given: Mapping[str, Any], chosen: Study) -> None:
    """Chapters under different settings would make one set of findings."""
    with unwatched():
        ruling = load_study(run.study, run.overrides, run.quick)
    odd = [name for name in given if getattr(chosen, name) != getattr(ruling, name)]
    if odd := odd + ["extraction"] * bool(run.extraction):
        raise InputError(
            f"This notebook's parameters cell sets its own {odd[0]}, but every chapter of a report runs under the "
            "study's settings. Put it back to None, and set it in the study file or with -p."
        )


def _require_no_contradiction(changes: Mapping[str, Any], chosen: Study, data: Extraction) -> None:
    for name in changes:
        if name in SOURCES:
            raise InputError(f"Both {name} and extraction say what to read. Give only one.")
        if name in ExtractionSettings.model_fields and getattr(chosen, name) != (own := getattr(data.settings, name)):
            raise InputError(
                f"{name} = {changes[name]!r}, but the extraction in {data.folder} was measured with {own}. "
                f"Leave {name} out, or leave extraction out to measure the study's inputs again."
            )
