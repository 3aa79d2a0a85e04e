"""Runs one hook event, with EVENT and HOME in `sys.argv`.

The launcher imports this file, since Python would compile a script anew on every run.
"""

import os
import sys

ROOT = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))

sys.path.append(ROOT)
try:
    from learning.hooks.run import main

    main(sys.argv[1], sys.argv[2])
except BaseException as error:
    import importlib

    # The package may be what is broken, so the fault log is loaded without it.
    sys.path.append(os.path.join(ROOT, "learning", "base"))
    importlib.import_module("faults").last_resort(sys.argv[2], sys.argv[1], error)
