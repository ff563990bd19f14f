"""`results`, with the kernels as the Mach-O objects that Apple silicon would load. Run it under qemu."""

import ctypes

import llvmlite.binding as llvm

from tools.systems import results

if __name__ == "__main__":
    for name in ("memmove", "memset", "memcpy", "bzero"):  # Mach-O puts an underscore before a C name
        llvm.add_symbol(f"_{name}", ctypes.cast(ctypes.CDLL(None)[name], ctypes.c_void_p).value)
    results.main()
