"""JSON for hooks. Importing `json` pulls in `re` and `enum`, which take longer than a whole hook should.

So this drives the C half of `json` itself. Commands never load it; see `store`.
"""

from __future__ import annotations

import _json
import os


class _ScannerOptions:
    strict = False
    object_hook = object_pairs_hook = None
    parse_float = parse_constant = float
    parse_int = int


decode_at = _json.make_scanner(_ScannerOptions())  # type: ignore[arg-type]


def encode(value: object) -> str:
    pieces = _json.make_encoder(
        {}, os.fspath, _json.encode_basestring_ascii, None, ":", ",", False, False, True
    )
    return "".join(pieces(value, 0))
