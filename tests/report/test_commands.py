import csv
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from report_records import record

from tsclass.cli.main import main
from tsclass.experiments import runner
from tsclass.experiments.records import write_record
from tsclass.report.published import TITLES
from tsclass.report.results import Results


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.delenv("TSCLASS_DATA", raising=False)
    return lambda line, *more: main([*line.split(), *map(str, more), "--out", str(tmp_path)])


@pytest.fixture
def asked(monkeypatch):
    """The runs that reach the runner, which then runs none."""
    runs = []
    monkeypatch.setattr(
        runner, "run_grid", lambda grid, *_, **__: runs.extend(grid) or runner.Outcome()
    )
    return runs


def test_a_real_run_equals_the_paper_and_is_shared_with_the_next_table(run, tmp_path, capsys):
    assert run("reproduce table2 --methods EUCLID --jobs 1") == 0
    assert "3 of the 85" in capsys.readouterr().out
    with (tmp_path / "table2_diff.csv").open() as file:
        verdicts = {row["dataset"]: row["verdict"] for row in csv.DictReader(file) if row["ours"]}
    assert verdicts == dict.fromkeys(("Coffee", "Gun_Point", "Trace"), "equal")
    assert run("reproduce table3 --methods euclid --datasets gunpoint") == 0
    assert "0 runs to make, 1 already recorded" in capsys.readouterr().err


def test_a_deterministic_cell_that_differs_gives_status_1(run, monkeypatch, capsys):
    outcome = runner.Outcome([record("dtw", "Coffee", 0.5)])
    monkeypatch.setattr(runner, "run_grid", lambda *_, **__: outcome)
    assert run("reproduce table5 --methods dtw") == 1
    assert "DIFFERS: dtw on Coffee" in capsys.readouterr().out


def test_options_reach_the_cells(run, asked):
    run(
        "reproduce table2 --datasets coffee --methods dtw,rp-fcn,rp-fcn --seeds 2 --epochs 3",
        *["--image-size", "20", "--engine", "tslearn", "--precision", "float32", "--no-shuffle"],
    )
    assert [(one.method, one.seed) for one in asked] == [
        ("dtw", 0),
        ("rp-fcn", 0),
        ("rp-fcn", 1),
    ]
    network = asked[1].settings
    assert (network["epochs"], network["image"]["size"]) == (3, 20)
    assert (network["precision"], network["shuffle"]) == ("float32", False)
    assert asked[0].settings["engine"] == "tslearn"


def test_an_option_that_changes_nothing_is_pointed_out(run, asked, capsys):
    run("reproduce homenda_table1 --image-size 20")
    assert "None of these methods has the setting image size" in capsys.readouterr().out


def test_the_second_papers_names_may_be_typed_as_printed(run, asked):
    run("reproduce homenda_table1 --methods replval-cnn --datasets", "House Twenty, plane,")
    assert [(c.dataset, c.edition) for c in asked] == [
        ("HouseTwenty", "current"),
        ("Plane", "current"),
    ]


def test_all_goes_without_the_two_unrecorded_sets(run, asked, tmp_path, capsys):
    assert run("reproduce table2 --methods dtw --datasets all --data-dir", tmp_path) == 0
    assert len(asked) == 83
    assert "lacks them: StarLightCurves, yoga" in capsys.readouterr().out


def test_a_named_set_that_is_missing_is_a_failure(run, tmp_path, capsys):
    assert run("reproduce table2 --methods dtw --datasets yoga --data-dir", tmp_path) == 1
    assert "1 failure" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--datasets Cofee", "Did you mean Coffee"),
        ("--datasets Crop", "does not cover Crop"),
        ("--datasets ,", "at least one name"),
        ("--methods dwt", "Unknown method"),
        ("--data-dir no/such/folder", "does not exist"),
    ],
)
def test_bad_input_is_refused_before_anything_runs(run, asked, capsys, options, message):
    assert run(f"reproduce table2 {options}") == 1
    assert message in capsys.readouterr().err
    assert not asked


@pytest.mark.parametrize("name", TITLES)
def test_recorded_tables_pass_without_a_numerical_library(name, tmp_path):
    script = Path(__file__).parents[2] / "reproduce" / f"{name}.py"
    command = [sys.executable, "-X", "importtime", script, "--recorded", "--out", tmp_path]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "tabulate" in imported
    assert not imported & {"numpy", "pandas", "scipy", "matplotlib", "keras", "tensorflow"}
    assert "From the recorded runs" in done.stdout
    assert len(list(tmp_path.iterdir())) == 4


def test_figures_without_runs_draw_the_papers_side_and_say_so(run, tmp_path, capsys):
    assert run("reproduce figures") == 0
    names = ("figure5", "figure6", "figure7", "recurrence_images", "homenda_figure2")
    assert {path.name for path in (tmp_path / "figures").iterdir()} == {
        *(f"{name}.{kind}" for name in names for kind in ("png", "pdf")),
        "figure6_p_values.csv", "figure7_p_values.csv",
    }  # fmt: skip
    assert "Add --recorded" in capsys.readouterr().err


@pytest.mark.parametrize(("name", "file"), [("audit", "audit.md"), ("claims", "reproduction.md")])
def test_pages_are_printed_and_written(run, tmp_path, capsys, name, file):
    assert run(f"reproduce {name} --recorded") == 0
    title = capsys.readouterr().out.splitlines()[0]
    assert (tmp_path / file).read_text(encoding="utf-8").startswith(f"{title}\n")


def test_the_report_is_one_file_of_the_users_runs_with_their_text_escaped(run, tmp_path):
    write_record(record("dtw", "Coffee", 1.0, cpu="<script>x</script>"), tmp_path / "records")
    assert run("report") == 0
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;x" in page
    assert "<script" not in page
    assert '<td class="entry equal"' in page
    assert page.count(" src=") == page.count(' src="data:image/png') == 6
    assert "From the recorded runs" not in page


def test_diff_prints_only_the_cells_that_were_run_and_differ(run, capsys):
    assert (
        run(
            "reproduce table2 --recorded --diff --methods euclid,dtw",
            "--datasets=Beef,ElectricDevices",
        )
        == 0
    )
    printed = capsys.readouterr().out
    assert "1 of the 4 cells" in printed
    assert ["ElectricDevices", "DTW", "0.596", "0.601", "below"] in map(
        str.split, printed.splitlines()
    )
    assert "Beef" not in printed


def test_runs_on_different_data_are_not_pooled(tmp_path):
    for seed, (accuracy, data) in enumerate([(0.5, "new"), (0.9, "old"), (0.9, "old")]):
        write_record(
            replace(record("cte", "Beef", accuracy, seed), data_fingerprint=data), tmp_path
        )
    assert Results(tmp_path).column("cte") == {"Beef": 0.5}


@pytest.mark.parametrize("truth", [{}, {"packed_truth": ""}])
def test_a_record_whose_accuracy_is_not_that_of_its_predictions_is_damaged(tmp_path, truth):
    write_record(replace(record("dtw", "Coffee", 15 / 28), accuracy=1.0, **truth), tmp_path)
    assert Results(tmp_path).column("dtw") == {}
