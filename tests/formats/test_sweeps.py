"""Which folders of trainings are one variant."""

from pathlib import PurePath

import pytest

from agentgauge.formats.base import ReadOptions
from agentgauge.formats.measurements.sweeps import TrainingFolder, variants_of


@pytest.mark.parametrize(
    ("folders", "variants"),
    [
        ("run_1_0:1,0 run_1_1:1,1 run_2_0:2,0", ["all, lr=1", "all, lr=1", "all, lr=2"]),
        ("sac_s0:1,0 sac_s1:1,1 td3_s0:1,0 td3_s1:1,1", ["sac", "sac", "td3", "td3"]),
        ("v1_run0:1,1 v1_run1:1,2 v2_run0:1,1 v2_run1:1,2", ["v1", "v1", "v2", "v2"]),
        (
            "May05_10-00-00_pc:1,0 May05_10-01-00_pc:1,1 May05_11-00-00_pc:2,0",
            ["pc, lr=1"] * 2 + ["pc, lr=2"],
        ),
        ("version_0:1,0 version_1:1,0", ["version_0", "version_1"]),
        ("2025-05-05:1,17 2025-05-06:1,40", ["2025-05-05", "2025-05-06"]),
        ("slow:1,0 fast:2,0", ["slow", "fast"]),
        ("SAC_ab12c_00000_0_x:1,0 SAC_ab12c_00001_1_y:1,0", ["SAC", "SAC"]),
        (
            "old/out/SAC_ab12c_00000_0_:1,0 old/out/SAC_ab12c_00001_1_:1,1 "
            "new/out/SAC_cd34e_00000_0_:1,0 new/out/SAC_cd34e_00001_1_:1,1",
            ["old/SAC", "old/SAC", "new/SAC", "new/SAC"],
        ),
    ],
)
def test_folders_are_pooled_only_if_their_names_differ_in_settings_and_counters(folders, variants):
    trials = []
    for name, settings in (folder.split(":") for folder in folders.split()):
        path = PurePath("all", name)
        trials.append(
            TrainingFolder(path, path.name, dict(zip(("lr", "seed"), settings.split(","), strict=True)))
        )
    assert variants_of(trials, ReadOptions()) == variants
