"""What `sectorcast report` was given: a study, data files, or a study and the files to run it on."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sectorcast.base.errors import InputError
from sectorcast.extract.folder import MANIFEST
from sectorcast.study import bundled

SOURCE_SETTING = re.compile(rb"^\s*(inputs|dataset)\s*=", re.MULTILINE | re.IGNORECASE)
LONGEST_STUDY_BYTES = 100_000


def study_and_files(arguments: list[str]) -> tuple[str, list[str]]:
    """The study is empty if there is none."""
    studies = [name for name in arguments if _is_study(name)]
    files = [name for name in arguments if name not in studies]
    if len(studies) > 1:
        raise InputError(f"{studies[0]} and {studies[1]} are both studies. Give one; it may have several cases.")
    for name in files:
        if (Path(name) / MANIFEST).is_file():
            raise InputError(
                f"{name} is an extraction, and a report records the files that it was made from. Give those, or "
                "set `extraction` in a notebook."
            )
    return "".join(studies), files


def report_name(study: str, files: list[str]) -> str:
    """The study's, or else the first file's without its endings and wildcards."""
    if not files:
        return Path(study).stem
    path = Path(files[0]).resolve()
    names = (re.sub(r"[*?\[\]]", "", part).partition(".")[0].strip("-_ ") for part in reversed(path.parts[1:]))
    return next(filter(None, names), "traffic")


def fetched_name(overrides: Mapping[str, Any]) -> str:
    """The dataset and its first day, so that one week's report does not replace another's."""
    return "-".join(["adsblol", *re.findall(r"\d{4}|\d\d", str(overrides.get("start")))[:3]])


def _is_study(name: str) -> bool:
    path = Path(name)
    if path.suffix.lower() == ".toml" or (name in bundled.studies() and not path.is_file()):
        return True
    if path.is_file():
        return path.stat().st_size < LONGEST_STUDY_BYTES and bool(SOURCE_SETTING.search(path.read_bytes()))
    return not path.exists() and bool(re.fullmatch(r"[\w-]+", name))  # a misspelt study, whose error lists them
