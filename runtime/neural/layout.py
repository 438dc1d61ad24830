"""The shape of a SuperPoint network, which needs no PyTorch to describe."""

from typing import NamedTuple

CELL = 8
ENCODER = tuple(f"conv{stage}{half}" for stage in "1234" for half in "ab")
POOLED = ("conv1b", "conv2b", "conv3b")
DETECTOR = ("convPa", "convPb")
DESCRIPTOR = ("convDa", "convDb")


class Widths(NamedTuple):
    """The channels of the encoder's four stages, of each head, and of a descriptor."""

    stages: tuple[int, ...]
    detector_head: int
    descriptor_head: int
    descriptor: int  # 0 in a MagicPoint, which only detects

    def kernels(self) -> dict[str, tuple[int, int, int, int]]:
        """Return each convolution's (outputs, inputs, height, width), by Magic Leap's names."""
        channels = [1, *(width for width in self.stages for _ in "ab")]
        shapes = {name: (channels[i + 1], channels[i], 3, 3) for i, name in enumerate(ENCODER)}
        heads = (
            (DETECTOR, self.detector_head, CELL * CELL + 1),
            (DESCRIPTOR, self.descriptor_head, self.descriptor),
        )
        for (first, second), hidden, outputs in heads:
            if outputs:
                shapes[first] = (hidden, channels[-1], 3, 3)
                shapes[second] = (outputs, hidden, 1, 1)
        return shapes


WIDTHS = {
    "slim": Widths((8, 16, 32, 64), 96, 128, 64),
    "medium": Widths((32, 32, 64, 64), 128, 128, 128),
    "full": Widths((64, 64, 128, 128), 256, 256, 256),
}
