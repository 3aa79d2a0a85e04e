"""Runs one hook event, with EVENT and HOME in `sys.argv`.

The launcher imports this file, since Python would compile a script anew on every run.
"""

import gc

gc.disable()  # the process ends in milliseconds

import os  # noqa: E402
import sys  # noqa: E402

# These are the classes of `importlib.machinery`, from where Python has already loaded them.
from _frozen_importlib import ModuleSpec  # noqa: E402
from _frozen_importlib_external import SourceFileLoader  # noqa: E402

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

ROOT = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))


class OwnModules:
    """Goes straight to a module of ours. Python would list each folder on the way, and run its `__init__.py`.

    Loading modules is most of what a hook costs, and those files hold nothing that a hook needs.
    """

    def find_spec(self, name: str, path: object, target: object = None) -> "ModuleSpec | None":
        if name.partition(".")[0] != "learning":
            return None
        stem = ROOT + os.sep + name.replace(".", os.sep)
        source = stem + ".py" if os.access(stem + ".py", os.F_OK) else None
        if not (source or os.path.isdir(stem)):
            return None
        return ModuleSpec(name, self, origin=source, is_package=not source)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: "ModuleType") -> None:
        if source := module.__spec__ and module.__spec__.origin:
            module.__file__ = source
            SourceFileLoader(module.__name__, source).exec_module(module)


sys.meta_path.insert(0, OwnModules())
try:
    from learning.hooks.run import main

    main(sys.argv[1], sys.argv[2])
except BaseException as error:
    # The package may be what is broken, so the fault log is loaded without it.
    sys.path.append(os.path.join(ROOT, "learning", "base"))
    __import__("faults").last_resort(sys.argv[2], sys.argv[1], error)
finally:
    os._exit(0)
