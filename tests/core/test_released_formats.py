"""Files that a release wrote still open. The networks' weights repeat, to keep the files small."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from tsclass import load
from tsclass.experiments.records import Run, read_record

RELEASED = Path(__file__).parents[1] / "released"


@pytest.mark.parametrize("path", sorted(RELEASED.glob("*/*.tsc")), ids=lambda path: path.stem)
def test_a_released_model_gives_the_probabilities_that_it_gave(path):
    expected = json.loads(path.with_name("expected.json").read_text())
    model = load(path)
    assert model.classes_.tolist() == ["fast", "slow"]
    np.testing.assert_allclose(
        model.predict_proba(expected["series"]), expected["probabilities"][path.stem], atol=1e-3
    )


@pytest.mark.parametrize("path", sorted(RELEASED.glob("*/record.json")))
def test_a_released_record_opens_whole(path, tmp_path):
    fields = json.loads(path.read_text())
    del fields["format_version"]
    run = Run(*(fields[name] for name in ("method", "dataset", "edition", "seed", "settings")))
    run = replace(run, resample=fields.get("resample", 0))
    run.path(tmp_path).parent.mkdir(parents=True)
    shutil.copy(path, run.path(tmp_path))
    assert fields.items() <= vars(read_record(run, tmp_path)).items()
