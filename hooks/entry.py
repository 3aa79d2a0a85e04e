"""entry.py EVENT HOME. Python compiles this file on every run, so it stays short."""

import gc

gc.disable()  # the process ends in milliseconds

import os  # noqa: E402
import sys  # noqa: E402

root = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
sys.path.append(root)
try:
    from learning.hooks.run import main

    main(sys.argv[1], sys.argv[2])
except BaseException as error:
    # The package may be what is broken, so the fault log is loaded without it.
    sys.path.append(os.path.join(root, "learning", "base"))
    __import__("faults").last_resort(sys.argv[2], sys.argv[1], error)
finally:
    os._exit(0)
