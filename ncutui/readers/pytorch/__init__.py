"""Traces by torch.profiler: Chrome's JSON, plain or gzipped, from PyTorch 1.8 on, with CUDA or ROCm."""

import re
import zlib
from contextlib import suppress
from typing import BinaryIO

from ...errors import InputError
from ...model import Report
from ..decoding import GZIP_MAGIC, decode

_JSON = re.compile(r'\s*(\[\s*)?\{\s*"')
_OWN_KEYS = re.compile(
    r'"(deviceProperties|computeProperties|distributedInfo|baseTimeNanoseconds)"\s*:'
    r'|"cat"\s*:\s*"(cpu_op|user_annotation|python_function|cuda_runtime|ac2g|Operator)"'
)
_LEGACY = re.compile(r'"pid"\s*:\s*"CPU functions"')
_SNIFFED_BYTES = 1 << 16


def recognises(start: bytes) -> bool:
    text = _text(start)
    return bool(_JSON.match(text) and (_OWN_KEYS.search(text) or _LEGACY.search(text)))


def read(file: BinaryIO, name: str) -> Report:
    # These bring in NumPy and msgspec, which telling a file's kind should not wait for.
    from ..chrome_trace import TraceStream
    from .events import DECODER
    from .report import TraceReport
    from .tables import Tables

    with file:
        if _LEGACY.search(_text(file.read(_SNIFFED_BYTES))):
            raise InputError("this trace is by the legacy profiler, which records no kernels; use torch.profiler")
        file.seek(0)
        stream = TraceStream(file, DECODER)
        tables = Tables()
        for events in stream.batches():
            tables.add(events)
    return TraceReport(name, stream, tables)


def _text(start: bytes) -> str:
    if start.startswith(GZIP_MAGIC):
        with suppress(zlib.error):
            return decode(zlib.decompressobj(wbits=31).decompress(start, _SNIFFED_BYTES))
    return decode(start)
