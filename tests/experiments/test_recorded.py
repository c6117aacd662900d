"""Today's code still gives the recorded runs. Trace is the same in tslearn as in the archive."""

import re
from pathlib import Path

import pytest

from tsclass import load_dataset
from tsclass._core.resources import RECORDED
from tsclass.experiments.readings import STUDIES
from tsclass.experiments.recorded import all_recorded, write_recorded
from tsclass.experiments.records import Run, read_record
from tsclass.experiments.run_data import fingerprint
from tsclass.experiments.runner import run_grid
from tsclass.methods import METHODS, settings_for
from tsclass.report.comparison import Comparison
from tsclass.report.published import TITLES, published_table
from tsclass.report.results import Results, mean_over
from tsclass.report.tables import write_table_files

METHODS_RERUN = (
    "euclid",
    "dtw",
    "lcss",
    "msm",
    "twed",
    "cte",
    "tsbf",
    "rp-filters",
    "rp1-resnet",
    "rp1-fcn",
    "resnet-1d",
)


def test_rerunning_a_recorded_run_gives_the_recorded_result(tmp_path):
    runs = [Run(method, "Trace", "2015", 0, settings_for(method)) for method in METHODS_RERUN]
    outcome = run_grid(runs, tmp_path)
    assert (len(outcome.records), outcome.failures) == (len(runs), [])
    for again in outcome.records:
        recorded = read_record(again, RECORDED)
        assert recorded.data_fingerprint == fingerprint(load_dataset("Trace"))
        libraries = (again.versions.keys() & recorded.versions.keys()) - {"tsclass"}
        is_same_machine = again.hardware == recorded.hardware and all(
            again.versions[name] == recorded.versions[name] for name in libraries
        )
        if is_same_machine or METHODS[again.method].deterministic:
            assert again.predictions == recorded.predictions
            assert again.learned.get("final_loss") == recorded.learned.get("final_loss")
        else:
            assert again.accuracy == pytest.approx(recorded.accuracy, abs=0.05)


def test_the_readmes_table_is_what_the_records_give():
    readme = (Path(__file__).parents[2] / "README.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| ([^|]+) \| (\d+) \| ([\d.]+) \| ([\d.]*) ?\|", readme, re.MULTILINE)
    assert len(rows) >= 11
    for title, n_sets, ours, printed in rows:
        method = next(key for key in METHODS if METHODS[key].title == title)
        table = next(t for t in map(published_table, TITLES) if method in t.methods)
        column = Results(RECORDED).column(method, table.datasets, table.edition)
        assert (len(column), f"{mean_over(column, column):.3f}") == (int(n_sets), ours), title
        assert printed in ("", f"{mean_over(table.column(method), column):.3f}"), title


def test_the_committed_tables_are_what_the_runs_give(tmp_path):
    write_recorded(all_recorded(), tmp_path)
    for name in TITLES:
        write_table_files(Comparison(name, Results(RECORDED)), tmp_path, only_csv=True)
    assert all(record.is_consistent() for record in all_recorded())
    assert sorted(p.name for p in tmp_path.iterdir()) == sorted(p.name for p in RECORDED.iterdir())
    for path in tmp_path.iterdir():
        assert path.read_bytes() == (RECORDED / path.name).read_bytes(), path.name


@pytest.mark.parametrize("network", ["ResNet", "FCN"])
def test_each_row_of_an_arithmetic_study_has_its_precision_on_any_processor(network):
    runs = list(STUDIES[f"Arithmetic of the {network}"].runs(3, {}))
    assert {run.settings["precision"] for run in runs} == {"bfloat16", "float32"}
    for run in runs:
        assert read_record(run, RECORDED).learned["precision"] == run.settings["precision"]
