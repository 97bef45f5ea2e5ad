import os

import pytest
from hypothesis import settings

from tests.respx_session import open_session

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """With NO_SKIPS set, as in CI, a test that lacks its data or tools fails."""
    report = yield
    if report.skipped and os.environ.get("NO_SKIPS"):
        report.outcome = "failed"
    return report


@pytest.fixture(autouse=True, scope="session")
def _respx_answers_the_fhir_client():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("cds_service.fhir.connections.open_session", open_session)
        yield
