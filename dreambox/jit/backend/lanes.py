"""Compiles lanes to LLVM's vector instructions.

Each operation is written once, on vectors of sixteen, and LLVM splits those to fit the CPU's registers. None
carries a fast-math flag, so the bits of a result do not depend on the CPU. An instruction is named only
where LLVM's own choice is slow, and then beside the plain form that gives the same result.
"""

import operator
from collections.abc import Callable, Iterable
from typing import Any

from llvmlite import ir
from numba import types

from dreambox.jit import lanes, target
from dreambox.jit.backend.builtins import I8, I32, I64, Meaning, Site, builtin, is_arm
from dreambox.jit.backend.memory import INT, get, reach, read, write
from dreambox.jit.backend.values import FLOATS, INTS, LANES_TYPES, MASK, SHORTS, LanesType, SpanType, widened
from dreambox.jit.lanes import LANES

Emit = Callable[..., Any]
PAIRS = ((LanesType, LanesType), (LanesType, types.Number), (types.Number, LanesType))
REGISTER_BITS = 128  # every CPU shuffles cheaply within this many bits


class VolatileLoad(ir.LoadInstr):  # type: ignore[misc]
    def descr(self, text: list[str]) -> None:
        text.append(f"load volatile {self.type}, ptr {self.operands[0].get_reference()}, align 1\n")


def shuffle(site: Site, a: Any, b: Any, order: Iterable[int]) -> Any:
    indices = list(order)
    return site.builder.shuffle_vector(a, b, ir.VectorType(I32, len(indices))(indices))


def halves_of(site: Site, value: Any) -> list[Any]:
    half = value.type.count // 2
    return [shuffle(site, value, value, range(first, first + half)) for first in (0, half)]


def join(site: Site, parts: list[Any]) -> Any:
    if len(parts) == 1:
        return parts[0]
    low, high = join(site, parts[: len(parts) // 2]), join(site, parts[len(parts) // 2 :])
    return shuffle(site, low, high, range(2 * low.type.count))


def by_halves(site: Site, name: str, a: Any, b: Any) -> Any:
    """For an instruction that takes only 128 bits."""
    pairs = zip(halves_of(site, a), halves_of(site, b), strict=True)
    return join(site, [site.call(name, first.type, first, second) for first, second in pairs])


def repeat(site: Site, kind: LanesType, value: Any) -> Any:
    if isinstance(value.type, ir.VectorType):
        return value
    first = site.builder.insert_element(kind.llvm(ir.Undefined), value, I32(0))
    return shuffle(site, first, first, [0] * LANES)


def lanewise(arguments: tuple[Any, ...], emit: Emit, result: Any = None) -> Meaning | None:
    """An operation on lanes of one kind, any of which may be given as a scalar."""
    kinds = {argument for argument in arguments if isinstance(argument, LanesType)}
    if len(kinds) != 1:
        return None
    (kind,) = kinds
    return Meaning(
        result or kind,
        tuple(kind if argument == kind else kind.scalar for argument in arguments),
        lambda site, *values: emit(site, kind, *(repeat(site, kind, value) for value in values)),
    )


def define(function: Any, emit: Emit, patterns: Iterable[tuple[Any, ...]] = (), result: Any = None) -> None:
    builtin(function, *patterns)(lambda *arguments: lanewise(arguments, emit, result))


def instruction(on_integers: str, on_floats: str = "") -> Emit:
    return lambda site, kind, *values: getattr(site.builder, on_floats if kind == FLOATS else on_integers)(
        *values
    )


def intrinsic(name: str) -> Emit:
    return lambda site, kind, *values: site.call(f"llvm.{name}", kind.llvm, *values)


def comparison(symbol: str) -> Emit:
    on_floats = "fcmp_unordered" if symbol == "!=" else "fcmp_ordered"
    return lambda site, kind, a, b: instruction("icmp_signed", on_floats)(site, kind, symbol, a, b)


def extreme(symbol: str) -> Emit:
    def emit(site: Site, kind: LanesType, a: Any, b: Any) -> Any:
        chosen = comparison(symbol)(site, kind, a, b)
        if kind == FLOATS and not target.triple().startswith("x86"):
            # LLVM would make this ARM's fminnm or fmaxnm, which give NaN for a signalling NaN.
            b = site.call("llvm.arithmetic.fence", kind.llvm, b)
        return site.builder.select(chosen, a, b)

    return emit


def absolute(site: Site, kind: LanesType, value: Any) -> Any:
    if kind == FLOATS:
        return site.call("llvm.fabs", kind.llvm, value)
    return extreme(">")(site, kind, value, site.builder.neg(value))


def multiply_high(site: Site, kind: LanesType, a: Any, b: Any) -> Any:
    builder = site.builder
    product = builder.mul(builder.zext(a, INTS.llvm), builder.zext(b, INTS.llvm))
    return builder.trunc(builder.lshr(product, INTS.llvm([16] * LANES)), kind.llvm)


def multiply_fraction(site: Site, kind: LanesType, a: Any, b: Any) -> Any:
    if target.has_feature("avx2"):  # LLVM does not find this instruction by itself
        return site.call("llvm.x86.avx2.pmul.hr.sw", kind.llvm, a, b)
    if is_arm():
        return by_halves(site, "llvm.aarch64.neon.sqrdmulh.v8i16", a, b)
    builder = site.builder
    product = builder.mul(builder.sext(a, INTS.llvm), builder.sext(b, INTS.llvm))
    rounded = builder.add(product, INTS.llvm([1 << 14] * LANES))
    return builder.trunc(builder.ashr(rounded, INTS.llvm([15] * LANES)), kind.llvm)


for _name, _emit in {
    "add": instruction("add", "fadd"),
    "sub": instruction("sub", "fsub"),
    "mul": instruction("mul", "fmul"),
    "truediv": instruction("sdiv", "fdiv"),
    "and": instruction("and_"),
    "or": instruction("or_"),
    "xor": instruction("xor"),
    "lshift": instruction("shl"),
    "rshift": instruction("ashr"),
}.items():
    define(getattr(operator, f"__{_name}__"), _emit, PAIRS)
    define(getattr(operator, f"__i{_name}__"), _emit, PAIRS)
for _name, _symbol in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}.items():
    define(getattr(operator, _name), comparison(_symbol), PAIRS, MASK)
define(operator.neg, instruction("neg", "fneg"), [(LanesType,)])
define(operator.invert, instruction("not_"), [(LanesType,)])
define(abs, absolute, [(LanesType,)])
define(lanes.minimum, extreme("<"))
define(lanes.maximum, extreme(">"))
define(lanes.floor, intrinsic("floor"))
define(lanes.nearest, intrinsic("rint"))
define(lanes.sqrt, intrinsic("sqrt"))
define(lanes.shift_unsigned, instruction("lshr"))
define(lanes.add_saturated, intrinsic("sadd.sat"))
define(lanes.multiply_high, multiply_high)
define(lanes.multiply_fraction, multiply_fraction)


def convert(site: Site, value: Any, have: Any, want: LanesType) -> Any:
    builder = site.builder
    if have == want or not isinstance(have, LanesType):
        return repeat(site, want, value)
    if want == FLOATS:
        return builder.sitofp(value, want.llvm)
    if have != INTS:
        whole = (builder.fptosi if have == FLOATS else builder.sext)(value, INTS.llvm)
        return convert(site, whole, INTS, want)
    for symbol, bound in ((">", -32768), ("<", 32767)):
        value = extreme(symbol)(site, INTS, value, INTS.llvm([bound] * LANES))
    return builder.trunc(value, want.llvm)


def define_constructor(name: Any, want: LanesType) -> None:
    builtin(name)(
        lambda have: Meaning(
            want,
            (have if isinstance(have, LanesType) else want.scalar,),
            lambda site, value: convert(site, value, have, want),
        )
    )


for _class, _kind in LANES_TYPES.items():
    define_constructor(_class, _kind)


@builtin(operator.getitem, (LanesType, types.Integer))
def _lane(kind: LanesType, _: Any) -> Meaning:
    def emit(site: Site, value: Any, lane: Any) -> Any:
        item = site.builder.extract_element(value, lane)
        return site.context.cast(site.builder, item, kind.scalar, widened(kind.scalar))

    return Meaning(widened(kind.scalar), (kind, INT), emit)


@builtin(lanes.lane_numbers)
def _lane_numbers() -> Meaning:
    return Meaning(INTS, (), lambda site: INTS.llvm(list(range(LANES))))


@builtin(lanes.select)
def _select(_: Any, *choices: Any) -> Meaning | None:
    pair = lanewise(choices, lambda site, kind, *values: values)
    if pair is None:
        return None
    return Meaning(
        pair.result,
        (MASK, *pair.parameters),
        lambda site, mask, *values: site.builder.select(mask, *pair.emit(site, *values)),
    )


@builtin(lanes.bits)
def _bits(_: Any) -> Meaning:
    def emit(site: Site, mask: Any) -> Any:
        builder = site.builder
        if is_arm():  # LLVM would go through the stack
            each = builder.select(mask, INTS.llvm([1 << lane for lane in range(LANES)]), INTS.llvm(None))
            return builder.zext(site.call("llvm.vector.reduce.add", I32, each), I64)
        if not target.has_feature("avx2") or target.has_feature("avx512f"):
            return builder.zext(builder.bitcast(mask, ir.IntType(LANES)), I64)
        # LLVM would first pack the halves together, in five dependent steps.
        signs = builder.bitcast(builder.sext(mask, INTS.llvm), FLOATS.llvm)
        halves = halves_of(site, signs)
        kind = ir.FunctionType(I64, [ir.VectorType(ir.FloatType(), 8)])
        low, high = (builder.asm(kind, "vmovmskps $1, ${0:k}", "=r,x", [half], False) for half in halves)
        return builder.add(low, builder.shl(high, I64(8)))

    return Meaning(INT, (MASK,), emit)


@builtin(lanes.lowest_bit)
def _lowest_bit(_: Any) -> Meaning:
    return Meaning(INT, (INT,), lambda site, value: site.builder.cttz(value, ir.IntType(1)(1)))


@builtin(lanes.bit_cast)
def _bit_cast(name: Any, have: LanesType) -> Meaning:
    want = LANES_TYPES[name.typing_key]
    return Meaning(want, (name, have), lambda site, _, value: site.builder.bitcast(value, want.llvm))


@builtin(lanes.float_bits)
def _float_bits(_: Any) -> Meaning:
    return Meaning(
        INT, (types.float32,), lambda site, value: site.builder.sext(site.builder.bitcast(value, I32), I64)
    )


@builtin(lanes.interleave)
def _interleave(kind: LanesType, _: Any) -> Meaning:
    result = types.UniTuple(kind, 2)
    order = [lane + side for lane in range(LANES) for side in (0, LANES)]

    def emit(site: Site, a: Any, b: Any) -> Any:
        halves = [shuffle(site, a, b, order[:LANES]), shuffle(site, a, b, order[LANES:])]
        return site.context.make_tuple(site.builder, result, halves)

    return Meaning(result, (kind, kind), emit)


def size_in_bytes(kind: LanesType) -> Any:
    return I64(LANES * kind.scalar.bitwidth // 8)


@builtin(lanes.load)
def _load(name: Any, source: SpanType, _: Any) -> Meaning:
    kind = LANES_TYPES[name.typing_key]
    return Meaning(
        kind,
        (name, source, INT),
        lambda site, _, span, at: read(site, reach(site, source, span, at, size_in_bytes(kind)), kind.llvm),
    )


@builtin(lanes.store)
def _store(to: SpanType, _: Any, kind: LanesType) -> Meaning:
    return Meaning(
        types.none,
        (to, INT, kind),
        lambda site, span, at, value: write(site, reach(site, to, span, at, size_in_bytes(kind)), value),
    )


@builtin(lanes.store_triples)
def _store_triples(to: SpanType, *_: Any) -> Meaning:
    order = [4 * lane + byte for lane in range(LANES) for byte in range(3)]

    def emit(site: Site, span: Any, at: Any, value: Any) -> None:
        every = site.builder.bitcast(value, ir.VectorType(ir.IntType(8), 4 * LANES))
        write(site, reach(site, to, span, at, I64(len(order))), shuffle(site, every, every, order))

    return Meaning(types.none, (to, INT, INTS), emit)


@builtin(lanes.merge)
def _merge(to: SpanType, _index: Any, _mask: Any, kind: LanesType) -> Meaning:
    def emit(site: Site, span: Any, at: Any, mask: Any, value: Any) -> None:
        pointer = reach(site, to, span, at, size_in_bytes(kind))
        # As a plain load, LLVM would make this a masked store, which takes 40 cycles on some AMD cores.
        old = VolatileLoad(site.builder.block, site.builder.bitcast(pointer, kind.llvm.as_pointer()))
        site.builder._insert(old)
        write(site, pointer, site.builder.select(mask, value, old))

    return Meaning(types.none, (to, INT, MASK, kind), emit)


def transpose(site: Site, rows: list[Any]) -> list[Any]:
    """Transpose each 128-bit column of a square of vectors, in the CPU's own unpack steps."""
    side, length = len(rows), rows[0].type.count
    run = 1
    while run < side:
        orders = [
            [
                column + half + first + operand + i
                for column in range(0, length, side)
                for first in range(0, side // 2, run)
                for operand in (0, length)
                for i in range(run)
            ]
            for half in (0, side // 2)
        ]
        rows = [
            shuffle(site, rows[group + i], rows[group + i + run], order)
            for group in range(0, side, 2 * run)
            for i in range(run)
            for order in orders
        ]
        run *= 2
    return rows


@builtin(lanes.transpose_pairs)
def _transpose_pairs(*four: LanesType) -> Meaning:
    result = types.UniTuple(SHORTS, 4)

    def emit(site: Site, *values: Any) -> Any:
        builder = site.builder
        rows = transpose(site, [builder.bitcast(value, ir.VectorType(I32, LANES // 2)) for value in values])
        return site.context.make_tuple(builder, result, [builder.bitcast(row, SHORTS.llvm) for row in rows])

    return Meaning(result, four, emit)


def shuffle_bytes(site: Site, values: Any, order: Any) -> Any:
    """Within each half."""
    if target.has_feature("avx2"):
        return site.call("llvm.x86.avx2.pshuf.b", values.type, values, order)
    if target.has_feature("ssse3"):
        return by_halves(site, "llvm.x86.ssse3.pshuf.b.128", values, order)
    if is_arm():
        return by_halves(site, "llvm.aarch64.neon.tbl1.v16i8", values, order)
    builder, result = site.builder, values
    for place in range(values.type.count):
        number = builder.extract_element(order, I32(place))
        byte = builder.extract_element(values, builder.or_(builder.and_(number, I8(15)), I8(place & 16)))
        byte = builder.select(builder.icmp_signed("<", number, I8(0)), I8(0), byte)
        result = builder.insert_element(result, byte, I32(place))
    return result


@builtin(lanes.pick_bytes)
def _pick_bytes(source: SpanType, *_: Any) -> Meaning:
    half = ir.VectorType(I8, REGISTER_BITS // 8)

    def emit(site: Site, span: Any, first: Any, second: Any, order: Any) -> Any:
        halves = [read(site, reach(site, source, span, at, I64(half.count)), half) for at in (first, second)]
        values = join(site, halves)
        picked = shuffle_bytes(site, values, site.builder.bitcast(order, values.type))
        return site.builder.bitcast(picked, SHORTS.llvm)

    return Meaning(SHORTS, (source, INT, INT, SHORTS), emit)


@builtin(lanes.gather)
def _gather(name: Any, count: Any, source: SpanType, indices: SpanType) -> Meaning | None:
    if not isinstance(count, types.IntegerLiteral):
        return None
    kind = LANES_TYPES[name.typing_key]
    result = types.UniTuple(kind, count.literal_value)
    side = REGISTER_BITS // kind.scalar.bitwidth
    word = ir.IntType(min(result.count * kind.scalar.bitwidth, 64))
    piece = ir.VectorType(word, result.count * kind.scalar.bitwidth // word.width)

    def emit(site: Site, _name: Any, _count: Any, span: Any, index_span: Any) -> Any:
        def fetch(lane: int) -> Any:
            index = get(
                site, indices.described, reach(site, indices, index_span, I64(lane), I64(indices.item_size))
            )
            value = read(site, reach(site, source, span, index, I64(piece.count * word.width // 8)), piece)
            padded = shuffle(
                site, value, piece(None), [min(i, piece.count) for i in range(REGISTER_BITS // word.width)]
            )
            return site.builder.bitcast(padded, ir.VectorType(kind.llvm.element, side))

        rows = [join(site, [fetch(lane) for lane in range(row, LANES, side)]) for row in range(side)]
        return site.context.make_tuple(site.builder, result, transpose(site, rows)[: result.count])

    return Meaning(result, (name, count, source, indices), emit)
