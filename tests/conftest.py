import gc
import os
import signal
from unittest import mock

import pytest
from forking import no_rating

# Test processes run side by side, and PyTorch's threads wait for each other by spinning.
os.environ["OMP_NUM_THREADS"] = "1"
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
# A job that a shell starts in the background inherits SIGINT as ignored.
signal.signal(signal.SIGINT, signal.default_int_handler)

pytest_plugins = ["page"]


def pytest_collection_finish():
    # Each full collection would otherwise spend most of a second on PyTorch's and JAX's objects.
    gc.freeze()


def pytest_sessionfinish():
    gc.unfreeze()


@pytest.fixture(scope="session", autouse=True)
def rough_ladders():
    """No ladder ships for the tests' tiny boards, and a precise one takes longer than a run."""
    with mock.patch("amazons._games.ladder._GAMES", 40):
        yield


@pytest.fixture
def unrated(monkeypatch):
    """Ratings take most of the time of a short run."""
    monkeypatch.setattr("amazons._runs.run._rating", no_rating)
