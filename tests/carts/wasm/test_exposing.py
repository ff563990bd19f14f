import pytest
import wasmtime

from dreambox.carts.wasm import exposing
from dreambox.carts.wasm.engine import new_engine

EVERYTHING = """(module
    (table $a 4 funcref) (table $b 4 funcref) (memory 1)
    (global i32 (i32.add (i32.const 11) (i32.const -11))) (global (mut f32) (f32.const 0x1.0b0b0bp0))
    (global (mut v128) (v128.const i8x16 11 11 11 11 11 11 11 11 11 11 11 11 11 11 11 11))
    (global (mut i64) (i64.const 0x7fffffffffffffff)) (global funcref (ref.func $in_global))
    (elem (i32.const 0) $active) (elem (table $b) (i32.const 1) funcref (ref.func $listed) (ref.null func))
    (elem declare func $declared) (export "e" (func $exported)) (start $first)
    (func $active) (func $listed) (func $declared) (func $exported) (func $in_global) (func $first) (func)
    {})"""


@pytest.mark.parametrize(
    ("extra", "can_drop"),
    [("", False), ("(elem func $active)", True), ('(data "a") (func (data.drop 0))', True)],
)
def test_every_kind_of_global_and_segment_is_read(extra, can_drop):
    exposed, engine = exposing.expose(bytes(wasmtime.wat2wasm(EVERYTHING.format(extra)))), new_engine()
    exports = {each.name: each.type for each in wasmtime.Module(engine, exposed.code).exports}
    assert [str(name[-1]) for name in exposed.globals] == ["1", "2", "3"]
    assert set(exports) == {"e", *exposed.globals, *exposed.tables, exposing.CATALOGUE, exposing.START}
    assert (len(exposed.tables), exports[exposing.CATALOGUE].limits.min, exposed.can_drop) == (2, 5, can_drop)


def test_a_module_with_no_sections_gains_them():
    exposed = exposing.expose(bytes(wasmtime.wat2wasm("(module)")))
    assert [each.name for each in wasmtime.Module(new_engine(), exposed.code).exports] == [exposing.CATALOGUE]


def test_a_huge_count_is_refused_unread():
    with pytest.raises(exposing.Unreadable, match="more than 1,000,000"):
        exposing.expose(b"\0asm\1\0\0\0\x09\x05\xff\xff\xff\xff\x0f")
