"""The commands on many inputs: what all cores gain over one thread, and whether memory is flat.

Commands run in this process for the times, and in a fresh one for its peak resident size.
"""

import tempfile
from pathlib import Path

from PIL import Image

import cornersmith as cs
from benchmarks.commands import command, in_fresh_process
from benchmarks.footage import fitted, photos
from benchmarks.timing import race, report
from cornersmith.runtime.io.drawing.canvas import Canvas
from cornersmith.runtime.io.drawing.output import drawing_to
from cornersmith.runtime.threads import cores

PICTURES = 240
CLIP_FRAMES = 2000


def run(data: Path | None) -> None:
    frames = [fitted(photo, 640, 480) for _, photo in photos(data)]
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        for number, frame in enumerate(frames):
            Image.fromarray(frame).save(scratch / f"{number}.png")
        pictures = [scratch / f"{number % len(frames)}.png" for number in range(PICTURES)]
        cs.train_target(frames[0][:240, :320]).save(scratch / "a.target")
        commands = {
            "detect": ("-o", scratch / "out.npz"),
            "locate": ("--target", scratch / "a.target", "-o", scratch / "out.jsonl"),
            "train": ("-o", scratch / "out.json"),
        }
        rows = []
        for verb, options in commands.items():
            rivals = {
                str(count): lambda words, count=count: command(*words, "--threads", count)
                for count in (1, max(2, cores()))
            }
            one, many = race(rivals, [(verb, *pictures, *options)], rounds=1).values()
            rows.append((verb, f"{one:.2f}", f"{many:.2f}", f"{one / many:.2f}×"))
        columns = ("", "one thread", f"{max(2, cores())} threads", "gain")
        report(f"{PICTURES} PNG files of 640×480, seconds", columns, rows)

        clip = scratch / "small.mp4"
        with drawing_to(clip) as drawing:
            for step in range(CLIP_FRAMES):
                drawing.add(Canvas(frames[0][100:164, step % 200 :][:, :64]))
        rows = [
            (verb, *(f"{in_fresh_process(verb, *[clip] * n, *options)[1]:.0f}" for n in (5, 50)))
            for verb, options in commands.items()
        ]
        columns = ("", *(f"{n * CLIP_FRAMES:,} frames" for n in (5, 50)))
        report("Peak memory on 64×64 video, MB (target: flat)", columns, rows)
