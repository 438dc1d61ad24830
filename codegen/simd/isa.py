"""The table of instruction sets."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Lane:
    """The type of one element of a vector."""

    name: str
    ctype: str

    @property
    def bits(self) -> int:
        return int(self.name[1:])


LANES = {
    lane.name: lane
    for lane in (
        *(Lane(f"u{bits}", f"uint{bits}_t") for bits in (8, 16, 32, 64)),
        *(Lane(f"i{bits}", f"int{bits}_t") for bits in (8, 16, 32)),
        Lane("f32", "float"),
        Lane("f64", "double"),
    )
}


@dataclass(frozen=True)
class Family:
    """Processors that run the same binary."""

    name: str
    macro: str | None
    header: str | None


X86 = Family("x86", "__x86_64__", "immintrin.h")
ARM = Family("arm", "__aarch64__", "arm_neon.h")
PORTABLE = Family("portable", None, None)


@dataclass(frozen=True)
class Isa:
    """An instruction set. `features` are those past its family's baseline, checked at run time."""

    name: str
    backend: str
    family: Family
    bits: int | None
    prefix: str = ""
    features: tuple[str, ...] = ()

    def lanes(self, lane: Lane) -> int:
        """Return how many elements one vector holds."""
        return self.bits // lane.bits if self.bits else 1

    def vector_type(self, lane: Lane) -> str:
        """Return the C type of one vector."""
        if self.family is X86:
            return f"__m{self.bits}" + {"f32": "", "f64": "d"}.get(lane.name, "i")
        if self.family is ARM:
            element = f"float{lane.bits}" if lane.name[0] == "f" else lane.ctype.removesuffix("_t")
            return f"{element}x{self.lanes(lane)}_t"
        return lane.ctype


_AVX2 = ("avx2", "bmi", "bmi2", "popcnt")
# The Ice Lake and Zen 4 level. Earlier AVX-512 lacks byte shuffles and popcount, and runs AVX2.
_AVX512 = tuple(
    f"avx512{part}" for part in ("f", "bw", "dq", "vl", "vbmi", "vbmi2", "vnni", "vpopcntdq")
)

SCALAR = Isa("scalar", "tree", PORTABLE, None)
ISAS = (  # best first
    Isa("avx512", "avx512", X86, 512, "_mm512", _AVX2 + _AVX512),
    Isa("avx2", "avx2", X86, 256, "_mm256", _AVX2),
    Isa("sse2", "sse2", X86, 128, "_mm"),
    Isa("neon", "neon", ARM, 128),
    SCALAR,
)
