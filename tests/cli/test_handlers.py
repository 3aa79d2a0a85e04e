import importlib
import inspect

import pytest

from learning.cli.handlers import _MODULES
from learning.consent.choices import Amendment
from learning.consent.handler import Handler


@pytest.mark.parametrize("name", _MODULES.values())
def test_each_handler_fits_the_protocol(name):
    module = importlib.import_module(name)
    assert all(isinstance(amendment, Amendment) for amendment in module.AMENDMENTS)
    for step in ("stage", "finish"):
        _, *wanted = inspect.signature(getattr(Handler, step)).parameters.values()
        assert list(inspect.signature(getattr(module, step)).parameters.values()) == wanted
