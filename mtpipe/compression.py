"""Gzip whose bytes depend only on the data: not on the run, nor on how the writes were cut."""

from io import BufferedIOBase
from typing import Any, BinaryIO

from isal import isal_zlib

_GZIP = 16 + isal_zlib.MAX_WBITS
_OPENING_BYTES = 16
_PIECE_BYTES = 1 << 18


class GzipWriter(BufferedIOBase):
    """Writes one gzip member, which closing ends. The stream stays open.

    Members joined end to end are one gzip file, so threads can each make their own.
    """

    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream
        self._compressor = isal_zlib.compressobj(1, wbits=_GZIP)
        self._pending = bytearray()
        self._started = False

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        view = memoryview(data)
        self._pending += view
        while len(self._pending) >= _PIECE_BYTES:
            self._compress_piece()
        return view.nbytes

    def close(self) -> None:
        if not self.closed:
            super().close()
            self._compress_piece()
            self._stream.write(self._compressor.flush())

    def _compress_piece(self) -> None:
        piece = self._pending[:_PIECE_BYTES]
        del self._pending[:_PIECE_BYTES]
        if not self._started:
            # ISA-L's fast loop hashes a memory address when it starts a stream, so that its
            # output can differ from run to run. A short first block keeps out of that loop.
            self._stream.write(self._compressor.compress(piece[:_OPENING_BYTES]))
            self._stream.write(self._compressor.flush(isal_zlib.Z_SYNC_FLUSH))
            piece, self._started = piece[_OPENING_BYTES:], True
        self._stream.write(self._compressor.compress(piece))
