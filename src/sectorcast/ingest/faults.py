"""The kinds of bad input that a run may go on past, and how a user's text appears in a message."""

from sectorcast.errors import InputError


class Damaged(InputError):
    """A file or archive member is cut short or corrupt."""


class NotTraffic(InputError):
    """A file holds something else, such as a README. It is an error only if no other file holds traffic."""


def printable(text: str) -> str:
    """The text without anything that a terminal would act on."""
    return text if text.isprintable() else "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def quoted(value: object, longest: int = 60) -> str:
    text = str(value)
    return repr(text if len(text) <= longest else text[:longest] + "...")
