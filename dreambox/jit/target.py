"""The machine that kernels are compiled for. numba's own variables can limit it."""

import os
from functools import cache
from typing import NamedTuple

import llvmlite.binding as llvm


class Target(NamedTuple):
    triple: str
    cpu: str
    features: str
    checked: bool = False

    def variables(self) -> dict[str, str]:
        """The environment in which this is `current`."""
        return {
            "DREAMBOX_TRIPLE": self.triple,
            "NUMBA_CPU_NAME": self.cpu,
            "NUMBA_CPU_FEATURES": self.features,
            "NUMBA_ENABLE_AVX": "1",
            "DREAMBOX_CHECKED": str(int(self.checked)),
        }


def current() -> Target:
    return Target(triple(), *cpu(), checked())


def checked() -> bool:
    """Whether every access through a span is bounds-checked."""
    return os.environ.get("DREAMBOX_CHECKED") == "1"


def triple() -> str:
    """LLVM's name for the system. tools/systems sets another, to compile here what it runs under qemu."""
    name = os.environ.get("DREAMBOX_TRIPLE") or str(llvm.get_process_triple())
    # LLVM's loader for Windows' own format aborts on a negative offset, as a comparison with a constant has.
    return f"{name}-elf" if "-windows-" in name and not name.endswith(("-elf", "-coff")) else name


@cache
def cpu() -> tuple[str, str]:
    """LLVM's name for the processor, and its features."""
    name = os.environ.get("NUMBA_CPU_NAME")
    features = os.environ.get("NUMBA_CPU_FEATURES", "" if name == "generic" else None)
    if features is None:
        features = llvm.get_host_cpu_features().flatten()
    if os.environ.get("NUMBA_ENABLE_AVX") == "0":
        features += ",-avx"
    return name or llvm.get_host_cpu_name(), features


def has_feature(name: str) -> bool:
    features = cpu()[1].split(",")
    return f"+{name}" in features and not (name.startswith("avx") and "-avx" in features)


def machine() -> llvm.TargetMachine:
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    llvm.initialize_native_asmparser()
    name, features = cpu()
    target = llvm.Target.from_triple(triple())
    # The small code model reaches constants without spending a register on each. But its calls to the C
    # library reach only 128 MiB on ARM, and LLVM's loader for Apple's format adds no stubs to go further.
    model = "large" if "-apple-" in triple() else "small"
    return target.create_target_machine(name, features, opt=2, reloc="pic", codemodel=model, jit=True)
