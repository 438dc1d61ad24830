import numpy as np

import cornersmith as cs
from cornersmith.cli import main
from cornersmith.evaluation.showreel import film, poster
from support.c_programs import require
from support.cortex_m4 import TOOLS, WITH_FPU, run_firmware
from support.pictures import photo


def emit(folder, *options):
    require(*TOOLS)
    main(["emit", "--no-measure", "-o", *map(str, (folder, *options))], standalone_mode=False)
    return folder


def test_fast9_runs_in_8_kb_of_flash_and_4_kb_of_ram(tmp_path):
    frame = photo("camera")[100:340, 100:420]
    run, corners = run_firmware(emit(tmp_path), "stream", frame), cs.detect(frame)
    assert np.array_equal(run.numbers.reshape(-1, 3), np.c_[corners.xy, corners.score])
    assert run.flash <= 8192
    assert run.workspace + run.stack <= 4096


def test_the_locator_gives_what_python_gives_to_the_bit(tmp_path):
    frame, target = next(film(1))[140:380, 160:480], cs.train_target(poster(), max_bytes=100_000)
    target.save(tmp_path / "a.target")
    export = emit(tmp_path / "c", "--target", tmp_path / "a.target")
    run = run_firmware(export, "locate", frame, ["-Os", *WITH_FPU])
    (found,) = cs.Locator([target], max_copies=8).locate(frame)
    assert run.numbers.view(np.float64).tolist() == [*found.homography.flat, found.confidence]
    assert run.stack <= 40_000
