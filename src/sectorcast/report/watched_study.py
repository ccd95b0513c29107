"""The settings that a report's chapter is given, which note each one that it reads."""

from collections.abc import Iterable
from typing import Any

from sectorcast.report.watching import note_setting
from sectorcast.study.study import Study


class WatchedStudy(Study):
    """A property is noted by its own value. To dump, print, copy or compare the study is to read all of it."""

    def __getattribute__(self, name: str) -> Any:
        if name == "__dict__":
            for field, value in object.__getattribute__(self, name).items():
                note_setting(field, value)
        elif name in _FIELDS or name in _PROPERTIES:
            value = getattr(Study.model_construct(**object.__getattribute__(self, "__dict__")), name)
            note_setting(name, value)
            return value
        return super().__getattribute__(name)


_FIELDS = set(Study.model_fields)
_PROPERTIES = {name for name, member in vars(Study).items() if isinstance(member, property)}


def watched(study: Study, already_read: Iterable[str]) -> Study:
    for name in already_read:
        note_setting(name, getattr(study, name))
    own = WatchedStudy.__new__(WatchedStudy)
    own.__setstate__(study.__getstate__())
    return own
