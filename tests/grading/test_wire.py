import io

import pytest

from autograder.model.replies import Call, Reply
from autograder.run import wire


@pytest.mark.parametrize(
    "line",
    [
        b'{"outputs": [3]}',
        b'{"credit": 3.0}',
        b"[1]",
        b"[" * 100_000,
        b'{"value": {"$": "array", "of": ["AAAAAAAAAAA=", "|O", [1]]}}',
        b'{"value": {"$": "array", "of": ["", "<f8", [1000000000, 1000000000]]}}',
        b'{"value": {"$": "eval", "of": "1"}}',
    ],
    ids=range(7),
)
def test_anything_else_is_refused(line):
    with pytest.raises(wire.Garbled):
        wire.receive(io.BytesIO(line + b"\n"), Reply | Call, int)
