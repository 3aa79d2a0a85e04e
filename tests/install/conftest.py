import pytest

from tests.support.machine import QUICK_UV, Machine


@pytest.fixture
def machine(home):
    return Machine(home)


@pytest.fixture
def quick(machine):
    machine.add_python()
    machine.add("uv", QUICK_UV)
    return machine


@pytest.fixture
def unaided(machine, project, monkeypatch):
    """A machine on which hooks and commands find their own Python and install their libraries with pip."""
    machine.add_python()
    machine.env.update(AFTERWORD_PYTHON="", PIP_COMPILE="false")
    for name, value in machine.env.items():
        monkeypatch.setenv(name, value)
    return machine
