"""Tells a library's source files from the user's own, by their paths."""

import re
from functools import lru_cache

_LIBRARY_PATHS = (
    # The CUDA toolkit, as installers, conda and the HPC SDK lay it out.
    r"/(cuda|cudatoolkit|cuda-toolkit|cudacore)[-_/]v?\d[^/]*/include/",
    r"/(usr/local|usr/lib|opt)/cuda/",
    r"/targets/[^/]+-(linux|qnx)/include/",
    r"/nvidia gpu computing toolkit/",
    r"/hpc_sdk/",
    # The system's and the host compiler's headers.
    r"^/usr/(local/)?include/",
    r"/lib(64)?/(gcc|clang)/",
    r"/include/c\+\+/",
    r"/microsoft visual studio[^/]*/",
    r"/windows kits/",
    # Installed packages: Triton, PyTorch, CuPy, Julia's.
    r"/(site|dist)-packages/",
    r"/(\.?conda|anaconda|miniconda|miniforge|mambaforge|micromamba)\d?/(envs/[^/]+/)?include/",
    r"/\.julia/packages/",
    r"/share/julia/",
    r"^/[^/]+\.jl$",  # Julia names the files of its Base without a folder.
    # Template libraries, wherever they are checked out.
    r"/include/(cutlass|cute|cub|thrust|cccl|cuda/std|cuda/__\w+|crt|cooperative_groups)/",
    r"/(cub/cub|thrust/thrust|libcudacxx/include)/",
    r"/python/triton/(language|experimental)/",
    # The toolkit's own headers, wherever it is installed.
    r"/include/(cuda_(fp|bf)\d+|cuda_pipeline\w*|sm_\d+_\w+|device_\w*functions|cooperative_groups)\.h(pp)?$",
)
_LIBRARY = re.compile("|".join(_LIBRARY_PATHS))


@lru_cache(maxsize=1024)
def is_library(path: str) -> bool:
    """Return whether a file is one that the user includes or imports, and cannot be asked to change."""
    plain = "/" + path.replace("\\", "/").lower().removeprefix("/")
    return _LIBRARY.search(plain) is not None
