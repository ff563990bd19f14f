"""Our types as numba sees them."""

import ctypes
import enum
from typing import Any, get_args, get_origin

import numpy as np
from llvmlite import ir
from numba import from_dtype, types
from numba.core.imputils import lower_constant
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import lower_getattr_generic, models, register_model, typeof_impl

from dreambox.jit import lanes
from dreambox.jit.backend.builtins import POINTER
from dreambox.jit.memory import Span, Struct, c_type, i32


class LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, scalar: Any, element: Any) -> None:
        self.scalar, self.llvm = scalar, ir.VectorType(element, lanes.LANES)
        super().__init__(f"{scalar}x{lanes.LANES}")


FLOATS = LanesType(types.float32, ir.FloatType())
INTS = LanesType(types.int32, ir.IntType(32))
SHORTS = LanesType(types.int16, ir.IntType(16))
MASK = LanesType(types.boolean, ir.IntType(1))
LANES_TYPES: dict[Any, LanesType] = {lanes.Floats: FLOATS, lanes.Ints: INTS, lanes.Shorts: SHORTS}


class Described(types.Type):  # type: ignore[misc]
    """A type that one Python class, or one annotation, describes."""

    def __init__(self, described: Any) -> None:
        self.described = described
        super().__init__(f"{type(self).__name__}({described})")

    @property
    def key(self) -> Any:
        """numba would go by the name, which two enums may share."""
        return self.described


class StructType(Described):
    """A pointer to a struct."""


class SpanType(Described):
    """A pointer and a length. `described` is the items' ctypes type."""

    @property
    def item_size(self) -> int:
        return ctypes.sizeof(self.described)


class NameOfType(Described):
    """`i32`, `Floats` or a struct's class, used as a value."""


class NameOfEnum(Described):
    """An enum's class. Its members are plain integers to a kernel."""


register_model(LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.llvm))
register_model(StructType)(lambda manager, kind: models.PrimitiveModel(manager, kind, POINTER))
for _name in (NameOfType, NameOfEnum):
    register_model(_name)(models.OpaqueModel)
    lower_constant(_name)(lambda context, *_: context.get_dummy_value())
register_model(SpanType)(
    lambda manager, kind: models.StructModel(
        manager, kind, [("data", types.voidptr), ("length", types.int64)]
    )
)


def stored_type(c_kind: Any) -> Any:
    """What memory of a ctypes type holds."""
    if issubclass(c_kind, Struct):
        return StructType(c_kind)
    if issubclass(c_kind, ctypes.Array):
        return LANES_TYPES.get(c_kind) or SpanType(c_kind._type_)
    return from_dtype(np.dtype(c_kind))


def widened(kind: Any) -> Any:
    """Integers are all 64-bit outside memory, so that numba has little to unify or specialise."""
    if isinstance(kind, types.BaseAnonymousTuple):
        return types.BaseTuple.from_types([widened(item) for item in kind])
    return types.int64 if isinstance(kind, types.Integer) else types.unliteral(kind)


def annotated_type(annotation: Any) -> Any:
    if annotation is None:
        return types.none
    if get_origin(annotation) is Span:
        return SpanType(c_type(get_args(annotation)[0]))
    return stored_type(c_type(annotation))


for _names in (type(i32), type(Struct)):
    typeof_impl.register(_names)(lambda name, _: NameOfType(c_type(name)))
typeof_impl.register(enum.EnumMeta)(lambda members, _: NameOfEnum(members))


@infer_getattr
class _EnumMembers(AttributeTemplate):  # type: ignore[misc]
    key = NameOfEnum

    def generic_resolve(self, members: NameOfEnum, name: str) -> Any:
        return types.int64 if name in members.described.__members__ else None


lower_getattr_generic(NameOfEnum)(
    lambda context, builder, members, value, name: context.get_constant(
        types.int64, int(members.described[name])
    )
)
