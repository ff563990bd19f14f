"""Seeded WebAssembly programs of wild calls. Each must draw, or stop with a clear error."""

import math
import random
import struct

import numpy as np
from vdp.drawing import vertices
from vdp.straight_programs import END, program

from dreambox import Console, DreamboxError, vu
from dreambox.vdp import Combiner, Compare, Equation, Factor, Filter, VertexFormat, Winding, Wrap
from dreambox.vdp.device import BOOT_PROGRAM

CALLS_A_ROUND = 400
THREADS = 5
LARGEST = [(1024, 512), (2048, 256), (4096, 128), (128, 4096)]  # render textures
# Anti-aliasing at 3x and 4x could pass the fuzzer's limit on memory.
QUALITIES = [(1, False)] * 10 + [(2, False), (3, False), (3, False), (4, False), (1, True), (2, True)]
INTEGERS = [0, 1, -1, 2, 3, 5, 64, 640, 4096, 65536, END - 1, END, 2**30, 2**31 - 1, -(2**31), -(2**31) + 1]
FLOATS = [0.0, -0.0, 1.0, -1.0, 1e-45, 1e-20, 1e-6, 1e6, 1e20, 3e38, -3e38, math.inf, -math.inf, math.nan]


class Wild(random.Random):
    """A call that would stop the cart comes last in its round, so that the others all run."""

    def integer(self, low=0, high=64):
        return self.choice(INTEGERS) if self.random() < 0.1 else self.randint(low, high)

    def number(self):
        return self.choice(FLOATS) if self.random() < 0.2 else self.uniform(-1, 2)

    def member(self, enum):
        return int(self.choice(list(enum)))

    def handle(self):
        return self.integer(-1, 6)

    def side(self):
        return self.choice([1 << self.randrange(8), 1 << self.randrange(13), self.integer()])

    def rect(self):
        reach = self.choice([4, 64, 700])
        return [
            self.integer(-reach // 8, reach // 2),
            self.integer(0, reach // 2),
            self.integer(0, reach),
            self.integer(0, reach),
        ]

    def rect_bytes(self):
        return struct.pack("<4i", *self.rect())

    def mesh(self):
        count, rng = self.choice([3, 6, 7, 50, 300]), np.random.default_rng(self.getrandbits(32))
        numbers = rng.uniform((-1, -1, -0.2, -0.3, -3, -3), (1, 1, 1.2, 2, 3, 3), (count, 6))
        numbers[:, :2] *= self.choice([0.01, 0.1, 1, 1e3]) if count > 7 else self.choice([1, 5, 1e6])
        odd = rng.random(numbers.shape) < self.choice([0, 0.02, 0.3])
        numbers[odd] = rng.choice(FLOATS, odd.sum())
        return vertices(numbers[:, :4], numbers[:, 4:], *rng.integers(0, 256, (2, count, 4))).tobytes()

    def words(self):
        if self.random() < 0.6:
            return bytes(BOOT_PROGRAM)
        middle = [self.getrandbits(32) & ~0x2220 for _ in range(self.choice([1, 4, 56]))]
        return bytes(vu.Program((*BOOT_PROGRAM.words[:4], *middle, *BOOT_PROGRAM.words[5:9])))

    def call(self):
        address, on, topology = self.randrange(1 << 16), self.integer(0, 1), self.randrange(4)
        voice, time = self.integer(0, 3), self.number()
        choices = [
            lambda: (
                "vdp_allocTexture",
                on,
                self.choice([2, self.randrange(6)]),
                self.side(),
                self.choice([2, 8, 64]),
            ),
            lambda: (
                "vdp_allocRenderTexture",
                *self.choice([(self.side(), self.side()), *self.sample(LARGEST, 1)]),
            ),
            lambda: ("vdp_releaseTexture", self.handle()),
            lambda: ("vdp_setRenderTarget", self.choice([-1, self.handle()])),
            lambda: ("vdp_bindTextureSlot", self.integer(0, 1), self.handle()),
            lambda: ("vdp_setTextureData", self.handle(), self.integer(0, 3), address, self.integer()),
            lambda: (
                "vdp_setTextureDataRegion",
                self.handle(),
                self.integer(0, 1),
                self.rect_bytes(),
                address,
                0,
            ),
            lambda: ("vdp_setTextureDataYUV", self.handle(), address, 0, address + 1, 0, 0, 0),
            lambda: ("vdp_copyFbToTexture", self.rect_bytes(), self.rect_bytes(), self.handle()),
            lambda: (
                "vdp_setSampleParamsSlot",
                on,
                self.member(Filter),
                self.member(Wrap),
                self.member(Wrap),
            ),
            lambda: ("vdp_setTexCombine", self.member(Combiner), self.member(Combiner)),
            lambda: ("vdp_blendFunc", *self.choice([(1, 0), (self.member(Factor), self.member(Factor))])),
            lambda: ("vdp_blendEquation", self.member(Equation)),
            lambda: ("vdp_depthFunc", self.member(Compare)),
            lambda: self.choice(
                [("vdp_depthWrite", on), ("vdp_setCulling", on), ("vdp_setWinding", self.member(Winding))]
            ),
            lambda: self.choice([("vdp_clearColor", address), ("vdp_clearDepth", self.number())]),
            lambda: (
                "vdp_viewport",
                *self.choice([(0, 0, 640, 480), self.rect(), (0, 0, *self.choice(LARGEST))]),
            ),
            lambda: ("vdp_submitDepthQuery", self.number(), self.member(Compare), *self.rect()),
            lambda: ("vdp_getDepthQueryResult",),
            lambda: (
                "vdp_setVUCData",
                self.randrange(16),
                struct.pack("4f", *(self.number() for _ in range(4))),
            ),
            lambda: ("vdp_setVULayout", self.randrange(1, 8), self.integer(0, 40), self.member(VertexFormat)),
            lambda: ("vdp_setVUStride", self.choice([32, 32, 32, max(self.integer(), 1)])),
            lambda: ("vdp_uploadVUProgram", words := self.words(), len(words)),
            lambda: ("vdp_drawGeometry", topology, self.randrange(9), self.randrange(20), address),
            *[lambda: ("vdp_submitVU", topology, mesh := self.mesh(), len(mesh))] * 4,
            lambda: self.choice(
                [("audio_alloc", address, self.randrange(999), on), ("audio_free", self.handle())]
            ),
            lambda: ("audio_allocCompressed", address, self.randrange(999), self.integer()),
            lambda: (
                "audio_queueSetParam_i",
                voice,
                self.choice([4, self.integer(0, 14)]),
                self.integer(0, 2),
                time,
            ),
            lambda: ("audio_queueSetParam_f", voice, self.integer(0, 14), self.number(), time),
            lambda: (self.choice(["audio_queueStartVoice", "audio_queueStopVoice"]), voice, time),
            lambda: ("audio_setReverbParams", *(self.number() for _ in range(5))),
        ]
        return self.choice(choices)()

    def last_call(self):
        name, *arguments = self.call()
        return name, *(self.choice(INTEGERS) if self.random() < 0.5 else value for value in arguments)


def one_round(chance, folder):
    wild, path = Wild(chance.getrandbits(32)), folder / "wild.wasm"
    path.write_bytes(program(*(wild.call() for _ in range(CALLS_A_ROUND - 1)), wild.last_call()))
    scale, antialias = chance.choice(QUALITIES)
    with Console(path, threads=THREADS, scale=scale, antialias=antialias) as console:
        try:
            console.step(3, draw=chance.random() < 0.7)
            console.machine.vdp.set_scale(*chance.choice(QUALITIES))
        except DreamboxError as error:
            yield error
        yield console.screen.tobytes() + console.sound.tobytes()
