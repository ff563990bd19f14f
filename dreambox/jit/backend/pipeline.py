"""numba's pipeline, cut to what kernels need. A first run is mostly spent here.

Kernels have no closures, arrays, exceptions or counted references, so the passes for those are left out, and
a call checks no status. numba works out the meaning of each operator afresh, several times over; here it is
remembered. This process does nothing else, so no other user of numba sees these changes.
"""

import operator
from collections.abc import Callable
from functools import cache
from typing import Any

from numba import types
from numba.core import base, cgutils, compiler, lowering, typed_passes, typing, untyped_passes
from numba.core.compiler_machinery import PassManager, register_pass

_resolve_call = types.Function.get_call_type
_remembered_call = cache(lambda function, context, arguments: _resolve_call(function, context, arguments, {}))


def _call_type(function: Any, context: Any, arguments: Any, keywords: Any) -> Any:
    if keywords:
        return _resolve_call(function, context, arguments, keywords)
    return _remembered_call(function, context, tuple(arguments))


types.Function.get_call_type = _call_type
base._has_loc = cache(base._has_loc)
typing.Context.resolve_getattr = cache(typing.Context.resolve_getattr)


class _Lower(lowering.Lower):  # type: ignore[misc]
    def lower_binop(self, result: Any, expression: Any, function: Any) -> Any:
        """numba first tries three forms with constant operands, which only a power has."""
        if function in (operator.pow, operator.ipow):
            return super().lower_binop(result, expression, function)
        context, call = self.context, self.fndesc.calltypes[expression]
        operands = [
            context.cast(self.builder, self.loadvar(operand.name), self.typeof(operand.name), kind)
            for operand, kind in zip((expression.lhs, expression.rhs), call.args, strict=True)
        ]
        typed = context.typing_context.resolve_value_type(function)
        emit = context.get_function(typed, typed.get_call_type(context.typing_context, call.args, {}))
        return context.cast(self.builder, emit(self.builder, operands), call.return_type, result)

    def lower_getitem(self, result: Any, expression: Any, value: Any, index: Any, call: Any) -> Any:
        """numba would choose a tuple's item with a switch, even by a constant."""
        kind, place = self.typeof(value.name), self.typeof(index.name)
        if not (isinstance(kind, types.BaseTuple) and isinstance(place, types.IntegerLiteral)):
            return super().lower_getitem(result, expression, value, index, call)
        number = place.literal_value % len(kind)
        item = self.builder.extract_value(self.loadvar(value.name), number)
        return self.context.cast(self.builder, item, kind[number], result)

    def alloca_lltype(self, name: str, kind: Any, datamodel: Any = None) -> Any:
        """numba would also ask LLVM for its size, to tell a debugger."""
        return cgutils.alloca_once(self.builder, kind, name=name)


@register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(typed_passes.BaseNativeLowering):  # type: ignore[misc]
    _name = "kernel_lowering"
    lowering_class = _Lower


class _Compiler(compiler.CompilerBase):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        manager = PassManager("kernel")
        for step in (
            untyped_passes.TranslateByteCode,
            untyped_passes.FixupArgs,
            untyped_passes.IRProcessing,
            untyped_passes.ReconstructSSA,
            typed_passes.NopythonTypeInference,
            typed_passes.PreLowerStripPhis,
            _Lowering,
            typed_passes.NoPythonBackend,
        ):
            manager.add_pass(step, step.name())
        manager.finalize()
        return [manager]


def compile_kernel(
    context: Any, library: Any, function: Callable[..., Any], parameters: tuple[Any, ...], result: Any
) -> Any:
    """Types it, and adds its LLVM function to the library."""
    flags = compiler.Flags()
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    flags.error_model, flags.nrt = "numpy", False
    return compiler.compile_extra(
        context.typing_context, context, function, parameters, result, flags, {}, library, _Compiler
    )


def call_kernel(context: Any, builder: Any, compiled: Any, values: Any) -> Any:
    """A numba function takes places for its result and for an exception, and then its arguments."""
    function, call = context.declare_function(builder.module, compiled.fndesc), compiled.signature
    result, exception = (cgutils.alloca_once(builder, place.type.pointee) for place in function.args[:2])
    builder.call(
        function, [result, exception, *context.get_arg_packer(call.args).as_arguments(builder, values)]
    )
    return context.get_returned_value(builder, call.return_type, builder.load(result))
