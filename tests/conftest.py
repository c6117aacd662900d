import pytest
from hypothesis import HealthCheck, settings

from tsclass._kernels.search import elastic

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def full_search(monkeypatch):
    """Whether a search screens in float32 must not depend on the tests before it."""
    monkeypatch.setattr(elastic, "_plain_jobs_left", iter(()))
