"""One way to tell numba what a call means: a function from argument types to a type and an emitter."""

from collections.abc import Callable
from typing import Any, NamedTuple

from llvmlite import ir
from numba import types
from numba.core.typing.templates import AbstractTemplate, builtin_registry, signature
from numba.extending import lower_builtin

from dreambox.jit import target

I8, I32, I64 = ir.IntType(8), ir.IntType(32), ir.IntType(64)
POINTER = I8.as_pointer()


def is_arm() -> bool:
    return target.triple().startswith(("aarch64", "arm64"))


class Site(NamedTuple):
    """Where code is being emitted."""

    context: Any
    builder: Any

    def call(self, intrinsic: str, result: Any, *arguments: Any) -> Any:
        """Call an LLVM intrinsic. LLVM itself corrects the types in an overloaded one's name."""
        name = ".".join([intrinsic, *(str(a.type).replace(" ", "") for a in arguments)])
        if intrinsic.startswith(("llvm.x86", "llvm.aarch64")):
            name = intrinsic
        kind = ir.FunctionType(result, [argument.type for argument in arguments])
        module = self.builder.module
        return self.builder.call(module.globals.get(name) or ir.Function(module, kind, name), arguments)


class Meaning(NamedTuple):
    """numba casts the arguments to `parameters`, then `emit(site, *values)` gives the result."""

    result: Any
    parameters: tuple[Any, ...]
    emit: Callable[..., Any]


Definition = Callable[..., Meaning | None]


def builtin(function: Any, *patterns: tuple[Any, ...]) -> Callable[[Definition], Definition]:
    """Define a function. One that numba already knows needs patterns for the argument types that are ours."""

    def register(define: Definition) -> Definition:
        class Typing(AbstractTemplate):  # type: ignore[misc]
            key = function
            prefer_literal = True

            def generic(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
                if keywords or (patterns and not any(_fits(arguments, pattern) for pattern in patterns)):
                    return None
                meaning = define(*arguments)
                return meaning and signature(meaning.result, *meaning.parameters)

        def lower(context: Any, builder: Any, call: Any, values: list[Any]) -> Any:
            meaning = define(*call.args)
            assert meaning
            result = meaning.emit(Site(context, builder), *values)
            return context.get_dummy_value() if meaning.result == types.none else result

        builtin_registry.register_global(function, types.Function(Typing))
        for pattern in patterns or [(types.VarArg(types.Any),)]:
            lower_builtin(function, *pattern)(lower)
        return define

    return register


def _fits(arguments: tuple[Any, ...], pattern: tuple[Any, ...]) -> bool:
    return len(arguments) == len(pattern) and all(map(isinstance, arguments, pattern, strict=True))
