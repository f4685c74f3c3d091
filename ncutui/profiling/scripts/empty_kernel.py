"""Launches one empty kernel with nothing but the driver, so that ncu has something to profile."""

import ctypes
import sys

_PTX = b".version 6.0\n.target sm_50\n.address_size 64\n.visible .entry empty_kernel() { ret; }\n"


def main() -> None:
    driver = ctypes.CDLL("libcuda.so.1")

    def call(function: str, *arguments: object) -> None:
        if status := getattr(driver, function)(*arguments):
            name = ctypes.c_char_p()
            driver.cuGetErrorName(status, ctypes.byref(name))
            cause = name.value.decode() if name.value else status
            sys.exit(f"{function} failed: {cause}")

    context = ctypes.c_void_p()
    module = ctypes.c_void_p()
    kernel = ctypes.c_void_p()
    call("cuInit", 0)
    call("cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
    call("cuCtxSetCurrent", context)
    call("cuModuleLoadData", ctypes.byref(module), _PTX)
    call("cuModuleGetFunction", ctypes.byref(kernel), module, b"empty_kernel")
    call("cuLaunchKernel", kernel, 1, 1, 1, 1, 1, 1, 0, None, None, None)
    call("cuCtxSynchronize")


if __name__ == "__main__":
    main()
