from tests.faults.conftest import user  # noqa: F401
