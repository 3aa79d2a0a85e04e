import pytest

from tests.support.verdicts import Verdicts


@pytest.fixture
def verdicts(project):
    return Verdicts(project)
