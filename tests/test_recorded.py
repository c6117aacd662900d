"""Today's code still gives the recorded runs. Trace is the same in tslearn as in the archive."""

import pytest

from tsclass import load_dataset
from tsclass.experiments.records import Cell, read_record
from tsclass.experiments.runner import run_grid
from tsclass.experiments.worker import fingerprint
from tsclass.methods import METHODS, settings_for
from tsclass.resources import RECORDED

METHODS_RERUN = ("euclid", "dtw", "lcss", "msm", "twed", "cte", "tsbf", "rp-filters", "rp1-resnet")


def test_rerunning_a_recorded_cell_gives_the_recorded_result(tmp_path):
    cells = [Cell(method, "Trace", "2015", 0, settings_for(method)) for method in METHODS_RERUN]
    outcome = run_grid(cells, tmp_path)
    assert (len(outcome.records), outcome.failures) == (len(cells), [])
    for again in outcome.records:
        recorded = read_record(again, RECORDED)
        assert recorded.data_fingerprint == fingerprint(load_dataset("Trace"))
        libraries = again.versions | {"tsclass": recorded.versions["tsclass"]}
        is_same_machine = (again.hardware, libraries) == (recorded.hardware, recorded.versions)
        if is_same_machine or METHODS[again.method].deterministic:
            assert again.predictions == recorded.predictions
            assert again.learned.get("final_loss") == recorded.learned.get("final_loss")
        else:
            assert again.accuracy == pytest.approx(recorded.accuracy, abs=0.05)
