import pytest


@pytest.fixture(autouse=True)
def _threads_however_quick(monkeypatch):
    monkeypatch.setattr("evogram.oracle.cache.QUICK_CALL", 0)
