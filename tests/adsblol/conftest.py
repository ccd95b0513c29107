import pytest
from hosting import Host

from sectorcast.io import download
from sectorcast.io.adsblol.releases import MIRROR


@pytest.fixture(autouse=True)
def host(monkeypatch, tmp_path):
    with Host() as server:
        monkeypatch.setenv(MIRROR, server.url)
        monkeypatch.setenv("SECTORCAST_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(download, "WAITS_S", (0, 0, 0))
        monkeypatch.setattr(download, "CHUNK_BYTES", 1024)
        yield server
