"""`mat4_*`. The native paths take every call that is in bounds, so these only refuse the rest."""

from dreambox.carts.wasm.declarations import native
from dreambox.carts.wasm.imports import Imports
from dreambox.carts.wasm.memory import Pointer
from dreambox.carts.wasm.native import devices as fast
from dreambox.carts.wasm.native.devices import MATRIX, VECTOR
from dreambox.errors import DreamboxError


class MatrixImports(Imports):
    def state(self) -> int:
        return self.machine.matrix.rows.ctypes.data

    @native(fast.load_matrix)
    def mat4_loadSIMD(self, matrix: Pointer) -> None:
        matrix.view(MATRIX)

    @native(fast.store_matrix)
    def mat4_storeSIMD(self, matrix: Pointer) -> None:
        matrix.view(MATRIX)

    @native(fast.multiply_matrix)
    def mat4_mulSIMD(self, matrix: Pointer) -> None:
        matrix.view(MATRIX)

    @native(fast.transform_vectors)
    def mat4_transformSIMD(self, source: Pointer, target: Pointer, count: int, stride: int) -> None:
        if count > 1 and stride < 0:
            raise DreamboxError(f"`stride` is {stride}, but cannot be negative")
        if count > 0:
            for vectors in (source, target):
                vectors.view((count - 1) * (stride or VECTOR) + VECTOR)
