"""Writes sequences in the layouts that they are published in."""

import numpy as np
from PIL import Image

from cornersmith.evaluation.warps import pixel_grid, size_of


def write_sequence(folder, sequence, picture="img{}.ppm", matrix="H1to{}p"):
    """Write a flat scene. Its matrices are not normalised, as the published ones are not."""
    folder.mkdir(parents=True, exist_ok=True)
    for number, image in enumerate(sequence.images, 1):
        mode = "RGB" if picture.endswith("ppm") else "L"
        Image.fromarray(image).convert(mode).save(folder / picture.format(number))
    for number, homography in enumerate(sequence.homographies, 2):
        np.savetxt(folder / matrix.format(number), -0.5 * homography)
    return folder


def write_cambridge(folder, sequence, suffix=".warp"):
    """Write any scene, with a table of where each pixel lands for each warp."""
    for name in ("frames", "warps"):
        (folder / name).mkdir(parents=True)
    for number, image in enumerate(sequence.images):
        Image.fromarray(image).save(folder / f"frames/frame_{number}.pgm")
    write = np.save if suffix == ".npy" else np.savetxt
    for (i, j), warp in sequence.warps.items():
        table = np.nan_to_num(warp(pixel_grid(size_of(sequence.images[i]))), nan=-1)
        write(folder / f"warps/warp_{i}_{j}{suffix}", table)
    return folder
