"""What the drivers of Codex and Copilot CLI share: a stand-in API on loopback that follows a script."""

import os
import threading
from http.server import ThreadingHTTPServer


class ScriptedClient:
    """`handler` finds this as `self.server.client`."""

    def __init__(self, handler):
        if "TEST_NETWORK" not in os.environ:
            raise RuntimeError("start this through scripts/isolate.py, which cuts off the network")
        self.script = []
        self.requests = []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), handler)
        self._server.client = self
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
