"""Compiles structs, spans and counters.

A struct is a bare pointer, and its fields are at the offsets that ctypes gives, so Python and kernels cannot
disagree on a layout. Loads and stores assume no alignment, since a cart's data has none. Every address that
a kernel forms from a span comes from `reach`, which is thus the one place for bounds checks.
"""

import ctypes
import inspect
import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import lower_getattr_generic, lower_setattr_generic

from dreambox.jit import atomics, memory, target
from dreambox.jit.backend.builtins import I8, I64, POINTER, Meaning, Site, builtin, is_arm
from dreambox.jit.backend.values import NameOfType, SpanType, StructType, annotated_type, stored_type, widened

INT = types.int64
CACHE_LINE = 64
NOT_VOLATILE = ir.IntType(1)(0)


def make_span(site: Site, pointer: Any, length: Any) -> Any:
    return cgutils.make_anonymous_struct(site.builder, [pointer, length])


def length_of(site: Site, span: Any) -> Any:
    return site.builder.extract_value(span, 1)


def size_of(site: Site, kind: SpanType, span: Any) -> Any:
    return site.builder.mul(length_of(site, span), I64(kind.item_size))


def reach(site: Site, kind: SpanType, span: Any, index: Any, size: Any) -> Any:
    """A pointer to `size` bytes that start at an item."""
    builder = site.builder
    start = builder.mul(index, I64(kind.item_size))
    if target.checked():
        total = size_of(site, kind, span)
        starts_outside = builder.icmp_unsigned(">", index, length_of(site, span))
        ends_outside = builder.icmp_unsigned(">", size, builder.sub(total, start))
        with cgutils.if_unlikely(builder, builder.or_(starts_outside, ends_outside)):
            site.call("llvm.trap", ir.VoidType())
    return builder.gep(builder.extract_value(span, 0), [start], inbounds=True)


def read(site: Site, pointer: Any, llvm_type: Any) -> Any:
    return site.builder.load(site.builder.bitcast(pointer, llvm_type.as_pointer()), align=1)


def write(site: Site, pointer: Any, value: Any) -> None:
    site.builder.store(value, site.builder.bitcast(pointer, value.type.as_pointer()), align=1)


def move(site: Site, to: Any, source: Any, size: Any) -> None:
    site.call("llvm.memmove", ir.VoidType(), to, source, size, NOT_VOLATILE)


def get(site: Site, c_kind: Any, pointer: Any) -> Any:
    """The value in memory of a ctypes type."""
    if c_kind is memory.Span:
        return read(site, pointer, ir.LiteralStructType([POINTER, I64]))
    kind = stored_type(c_kind)
    if isinstance(kind, StructType):
        return pointer
    if isinstance(kind, SpanType):
        return make_span(site, pointer, I64(c_kind._length_))
    value = read(site, pointer, site.context.get_value_type(kind))
    return site.context.cast(site.builder, value, kind, widened(kind))


def put(site: Site, c_kind: Any, pointer: Any, value: Any) -> None:
    if c_kind is memory.Span:
        return write(site, pointer, value)
    kind = stored_type(c_kind)
    if isinstance(kind, StructType):
        return move(site, pointer, value, I64(ctypes.sizeof(c_kind)))
    if isinstance(kind, SpanType):
        raise TypeError("an array in a struct cannot be assigned: use copy")
    return write(site, pointer, site.context.cast(site.builder, value, widened(kind), kind))


@infer_getattr
class _Fields(AttributeTemplate):  # type: ignore[misc]
    key = StructType

    def generic_resolve(self, struct: StructType, name: str) -> Any:
        annotation = inspect.get_annotations(struct.described).get(name)
        return annotation and widened(annotated_type(annotation))


def _field(site: Site, struct: StructType, pointer: Any, name: str) -> tuple[Any, Any]:
    offset = I64(getattr(struct.described, name).offset)
    return dict(struct.described._fields_)[name], site.builder.gep(pointer, [offset], inbounds=True)


def _get_field(context: Any, builder: Any, struct: StructType, pointer: Any, name: str) -> Any:
    site = Site(context, builder)
    return get(site, *_field(site, struct, pointer, name))


def _set_field(context: Any, builder: Any, call: Any, values: list[Any], name: str) -> None:
    site = Site(context, builder)
    c_kind, pointer = _field(site, call.args[0], values[0], name)
    put(site, c_kind, pointer, values[1])


lower_getattr_generic(StructType)(_get_field)
lower_setattr_generic(StructType)(_set_field)


@builtin(operator.getitem, (SpanType, types.Integer))
def _get_item(kind: SpanType, _: Any) -> Meaning:
    def emit(site: Site, span: Any, index: Any) -> Any:
        return get(site, kind.described, reach(site, kind, span, index, I64(kind.item_size)))

    return Meaning(widened(stored_type(kind.described)), (kind, INT), emit)


@builtin(operator.setitem, (SpanType, types.Integer, types.Type))
def _set_item(kind: SpanType, *_: Any) -> Meaning:
    def emit(site: Site, span: Any, index: Any, value: Any) -> None:
        put(site, kind.described, reach(site, kind, span, index, I64(kind.item_size)), value)

    return Meaning(types.none, (kind, INT, widened(stored_type(kind.described))), emit)


@builtin(operator.getitem, (SpanType, types.SliceType))
def _slice(kind: SpanType, bounds_type: Any) -> Meaning:
    def emit(site: Site, span: Any, value: Any) -> Any:
        builder = site.builder
        bounds = site.context.make_helper(builder, bounds_type, value)
        open_ended = builder.icmp_signed("==", bounds.stop, I64(2**63 - 1))
        length = builder.sub(builder.select(open_ended, length_of(site, span), bounds.stop), bounds.start)
        size = builder.mul(length, I64(kind.item_size))
        return make_span(site, reach(site, kind, span, bounds.start, size), length)

    return Meaning(kind, (kind, types.unliteral(bounds_type)), emit)


@builtin(len, (SpanType,))
def _length(kind: SpanType) -> Meaning:
    return Meaning(INT, (kind,), length_of)


@builtin(memory.address_of)
def _address_of(kind: Any) -> Meaning:
    def emit(site: Site, value: Any) -> Any:
        pointer = site.builder.extract_value(value, 0) if isinstance(kind, SpanType) else value
        return site.builder.ptrtoint(pointer, I64)

    return Meaning(INT, (kind,), emit)


@builtin(memory.span_at)
def _span_at(item: NameOfType, *_: Any) -> Meaning:
    return Meaning(
        SpanType(item.described),
        (item, INT, INT),
        lambda site, _, address, length: make_span(site, site.builder.inttoptr(address, POINTER), length),
    )


@builtin(memory.reinterpret)
def _reinterpret(kind: SpanType, item: Any) -> Meaning:
    result = SpanType(item.described if isinstance(item, NameOfType) else item.typing_key)

    def emit(site: Site, span: Any, _: Any) -> Any:
        length = site.builder.udiv(size_of(site, kind, span), I64(result.item_size))
        return make_span(site, site.builder.extract_value(span, 0), length)

    return Meaning(result, (kind, item), emit)


@builtin(memory.scratch)
def _scratch(item: Any, length: Any) -> Meaning | None:
    if not isinstance(length, types.IntegerLiteral):
        return None
    kind = SpanType(item.described if isinstance(item, NameOfType) else item.typing_key)

    def emit(site: Site, *_: Any) -> Any:
        with site.builder.goto_entry_block():
            space = site.builder.alloca(ir.ArrayType(I8, kind.item_size * length.literal_value))
            space.align = 64
        return make_span(site, site.builder.bitcast(space, POINTER), I64(length.literal_value))

    return Meaning(kind, (item, length), emit)


@builtin(memory.copy)
def _copy(kind: SpanType, _: Any) -> Meaning:
    def emit(site: Site, to: Any, source: Any) -> None:
        size = size_of(site, kind, source)
        move(site, reach(site, kind, to, I64(0), size), site.builder.extract_value(source, 0), size)

    return Meaning(types.none, (kind, kind), emit)


@builtin(memory.fill)
def _fill(kind: SpanType, _: Any) -> Meaning:
    def emit(site: Site, span: Any, byte: Any) -> None:
        start = site.builder.extract_value(span, 0)
        site.call("llvm.memset", ir.VoidType(), start, byte, size_of(site, kind, span), NOT_VOLATILE)

    return Meaning(types.none, (kind, types.uint8), emit)


@builtin(memory.prefetch)
def _prefetch(*_: Any) -> Meaning:
    def emit(site: Site, address: Any, size: Any) -> None:
        builder, (for_reading, into_every_level, as_data) = site.builder, map(ir.IntType(32), (0, 3, 1))
        with cgutils.for_range_slice(builder, I64(0), size, I64(CACHE_LINE)) as (offset, _):
            pointer = builder.inttoptr(builder.add(address, offset), ir.IntType(8).as_pointer())
            site.call("llvm.prefetch", ir.VoidType(), pointer, for_reading, into_every_level, as_data)

    return Meaning(types.none, (INT, INT), emit)


@builtin(memory.call_native)
def _call_native(*arguments: Any) -> Meaning:
    def emit(site: Site, address: Any, *values: Any) -> Any:
        kind = ir.FunctionType(I64, [I64] * len(values))
        return site.builder.call(site.builder.inttoptr(address, kind.as_pointer()), values)

    return Meaning(INT, (INT,) * len(arguments), emit)


def _word(site: Site, counter: Any) -> Any:
    return site.builder.bitcast(counter, I64.as_pointer())


@builtin(atomics.read)
def _atomic_read(counter: StructType) -> Meaning:
    return Meaning(INT, (counter,), lambda site, at: site.builder.load_atomic(_word(site, at), "seq_cst", 8))


@builtin(atomics.add)
def _atomic_add(counter: StructType, _: Any) -> Meaning:
    return Meaning(
        INT, (counter, INT), lambda site, at, n: site.builder.atomic_rmw("add", _word(site, at), n, "seq_cst")
    )


@builtin(atomics.replace)
def _atomic_replace(counter: StructType, *_: Any) -> Meaning:
    def emit(site: Site, at: Any, expected: Any, new: Any) -> Any:
        return site.builder.extract_value(site.builder.cmpxchg(_word(site, at), expected, new, "seq_cst"), 1)

    return Meaning(types.boolean, (counter, INT, INT), emit)


@builtin(atomics.relax)
def _relax() -> Meaning:
    def emit(site: Site) -> None:
        if target.triple().startswith("x86"):
            site.call("llvm.x86.sse2.pause", ir.VoidType())
        elif is_arm():  # `yield` takes no time on most cores, whereas this takes about as long as a pause
            site.call("llvm.aarch64.isb", ir.VoidType(), ir.IntType(32)(15))

    return Meaning(types.none, (), emit)
