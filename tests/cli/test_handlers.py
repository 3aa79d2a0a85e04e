from types import SimpleNamespace

import pytest

from learning.cli.handlers import _MODULES, kind_of


@pytest.mark.parametrize("name", _MODULES)
def test_each_kind_is_listed_under_its_own_name(name):
    assert kind_of(SimpleNamespace(kind=name)).name == name
