"""Compiles a module's entries, and all the kernels that they reach, into one LLVM module.

Left to itself numba optimises and generates code for each function, then again inside every caller. Here it
only types and lowers them, and LLVM sees the whole once, which is several times quicker.
"""

from collections.abc import Callable
from functools import cache
from types import ModuleType
from typing import Any

import llvmlite.binding as llvm
from llvmlite import ir
from numba import types
from numba.core import codegen, compiler_lock, registry

from dreambox.jit import target
from dreambox.jit.backend import lanes, memory  # noqa: F401
from dreambox.jit.backend.builtins import I64, Meaning, builtin
from dreambox.jit.backend.pipeline import call_kernel, compile_kernel
from dreambox.jit.backend.values import annotated_type, widened
from dreambox.jit.entries import KERNELS, Entry


class WholeProgram(codegen.JITCodeLibrary):  # type: ignore[misc]
    """Collects code, and on `finalize` optimises it without loading it."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        module, machine = self._final_module, target.machine()
        module.triple, module.data_layout = target.triple(), str(machine.target_data)
        for symbol in (*module.functions, *module.global_variables):
            if not symbol.is_declaration and not symbol.name.startswith("entry_"):
                symbol.linkage = "internal"
        tuning = llvm.create_pipeline_tuning_options(speed_level=2)
        tuning.slp_vectorization = False
        passes = llvm.create_pass_builder(machine, tuning)
        passes.getModulePassManager().run(module, passes)

    def _finalize_final_module(self) -> None:
        pass


context = registry.cpu_target.target_context


@cache
def program() -> WholeProgram:
    """Of the module in hand."""
    return WholeProgram(context.codegen(), "kernels")


@cache
def specialised(function: Callable[..., Any], parameters: tuple[Any, ...], result: Any = None) -> Any:
    compiled = compile_kernel(context, program(), function, parameters, result)
    definition = program().get_function(compiled.fndesc.llvm_func_name)
    definition.add_function_attribute("alwaysinline" if KERNELS[function] else "noinline")
    return compiled


@cache
def define_kernel(function: Callable[..., Any]) -> None:
    @builtin(function)
    def _call(*arguments: Any) -> Meaning:
        compiled = specialised(function, tuple(map(widened, arguments)))
        return Meaning(
            compiled.signature.return_type,
            compiled.signature.args,
            lambda site, *values: call_kernel(site.context, site.builder, compiled, values),
        )


def add_c_function(entry: Entry[Any]) -> None:
    parameters = tuple(map(annotated_type, entry.parameters.values()))
    result = annotated_type(entry.result)
    compiled = specialised(entry.function, parameters, result)
    module = context.create_module("entry")
    packer = context.get_arg_packer(parameters)
    c_result = ir.VoidType() if result == types.none else context.get_value_type(result)
    function = ir.Function(
        module, ir.FunctionType(c_result, packer.argument_types), f"entry_{entry.function.__name__}"
    )
    builder = ir.IRBuilder(function.append_basic_block())
    value = call_kernel(context, builder, compiled, packer.from_arguments(builder, function.args))
    builder.ret_void() if result == types.none else builder.ret(value)
    program().add_ir_module(module)


def compile_entries(module: ModuleType) -> Any:
    program.cache_clear()
    specialised.cache_clear()
    for function in KERNELS:
        define_kernel(function)
    for entry in vars(module).values():
        if isinstance(entry, Entry) and entry.function.__module__ == module.__name__:
            add_c_function(entry)
    # The loader needs a writable page for its table of imports, but reserves one only if there is data.
    writable = context.create_module("writable")
    ir.GlobalVariable(writable, I64, "entry_writable").initializer = I64(1)
    program().add_ir_module(writable)
    with compiler_lock.global_compiler_lock:
        program().finalize()
    return program()._final_module
