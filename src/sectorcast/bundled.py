"""The notebooks and studies that come with sectorcast."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel carries them inside the package; a checkout has them at its top.
_ROOT = _PACKAGE if (_PACKAGE / "studies").is_dir() else _PACKAGE.parents[1]


def notebooks() -> list[Path]:
    return sorted((_ROOT / "notebooks").glob("[0-9]*.ipynb"))


def studies() -> dict[str, Path]:
    return {path.stem: path for path in sorted((_ROOT / "studies").glob("*.toml"))}
