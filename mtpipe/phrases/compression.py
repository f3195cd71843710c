"""Gzip in parts. Members joined end to end are one gzip file, so each thread makes its own."""

from isal import isal_zlib

_GZIP = 16 + isal_zlib.MAX_WBITS
_OPENING_BYTES = 16


class GzipMember:
    def __init__(self) -> None:
        self._compressor = isal_zlib.compressobj(1, wbits=_GZIP)
        self._parts: list[bytes] = []

    def write(self, data: memoryview) -> None:
        if not self._parts:
            # ISA-L's fast loop hashes a memory address when it starts a stream, so that its
            # output can differ from run to run. A short first block keeps out of that loop.
            self._parts.append(self._compressor.compress(data[:_OPENING_BYTES]))
            self._parts.append(self._compressor.flush(isal_zlib.Z_SYNC_FLUSH))
            data = data[_OPENING_BYTES:]
        self._parts.append(self._compressor.compress(data))

    def finish(self) -> bytes:
        return b"".join([*self._parts, self._compressor.flush()])
