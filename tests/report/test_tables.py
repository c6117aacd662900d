import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st
from report_records import as_printed, record

from tsclass.data.archive.catalogue import HOMENDA_SETS, NAKANO_SETS, PILOT_SETS
from tsclass.report import comparison as comparison_module
from tsclass.report.comparison import Comparison
from tsclass.report.published import errata, published_table, read_rows
from tsclass.report.results import Results
from tsclass.report.tables import default_methods, table_text, write_table_files
from tsclass.report.text import latex_table, markdown_table, to_html
from tsclass.report.verdicts import Verdict, measure_spread, noise_band


@pytest.fixture(autouse=True)
def no_recorded_spread(monkeypatch):
    monkeypatch.setattr(comparison_module, "recorded_spread", lambda method: 0.0)


def compare(name, records, **part):
    return Comparison(name, Results.of(records), **part)


def read(path):
    return list(csv.reader(path.read_text().splitlines()))


@pytest.mark.parametrize(
    ("name", "rows", "n_methods"),
    [
        ("table2", NAKANO_SETS, 9),
        ("table3", NAKANO_SETS, 8),
        ("table4", NAKANO_SETS, 2),
        ("homenda_table1", HOMENDA_SETS, 2),
        ("table5", ("Image", "Spectro", "Sensor", "Device", "Motion", "ECG", "Simulated"), 9),
    ],
)
def test_printed_tables_have_every_row_and_column(name, rows, n_methods):
    table = published_table(name)
    assert (table.rows, len(table.methods)) == (rows, n_methods)


def test_tables_3_and_4_repeat_table_2():
    for table in map(published_table, ("table3", "table4")):
        for method in set(table.methods) & set(published_table("table2").methods):
            assert table.column(method) == published_table("table2").column(method)


def test_slips_are_kept_in_print_and_corrected_by_the_errata():
    cell = published_table("table2").cells["average", "cte"]
    assert (cell.text, cell.value) == ("611", 0.611)
    assert published_table("table3").cells["ArrowHead", "dtw"].text == ".703"
    assert [row[3] for row in read_rows("table4")].count("NonInvasiveFatalECG_Thorax1") == 2
    assert "EGG" in [row[0] for row in read_rows("table5")]


def test_each_erratum_has_evidence_and_names_things_that_exist():
    for erratum in errata():
        tables = [published_table(name) for name in erratum.tables]
        labels = {text for table in tables for line in table.grid for text in line}
        assert erratum.evidence
        assert set(erratum.rows) <= {"*", "ECG", *labels}
        assert set(erratum.columns) <= {"*", *(m for table in tables for m in table.methods)}


@pytest.mark.parametrize(
    ("method", "dataset", "ours", "verdict", "is_mismatch"),
    [
        ("euclid", "Gun_Point", 137 / 150, Verdict.EQUAL, False),
        ("euclid", "Gun_Point", 136 / 150, Verdict.BELOW, True),
        ("euclid", "DistalPhalanxOutlineAgeGroup", 0.7825, Verdict.EQUAL, False),  # printed 0.783
        ("euclid", "ProximalPhalanxTW", 0.7075, Verdict.EQUAL, False),  # printed 0.707
        ("euclid", "TwoLeadECG", 0.7471, Verdict.ERRATUM, False),
        ("euclid", "TwoLeadECG", 0.907, Verdict.ABOVE, True),  # the mislabelled figure
        ("dtw", "ElectricDevices", 4594 / 7711, Verdict.BELOW, False),  # listed as unresolved
        ("dtw", "ElectricDevices", 4593 / 7711, Verdict.BELOW, True),
        ("rp1-resnet", "Beef", 0.7, Verdict.NOISE, False),  # 30 test cases
        ("rp1-resnet", "FordA", 0.80, Verdict.BELOW, False),  # 3,601 test cases
        ("rp1-resnet", "FordA", 0.90, Verdict.ABOVE, False),
        ("tsbf", "Coffee", 0.676, Verdict.UNUSABLE, False),
    ],
)
def test_verdicts(method, dataset, ours, verdict, is_mismatch):
    comparison = compare("table2", [record(method, dataset, ours)])
    assert comparison.cells[dataset, method].verdict == verdict
    assert bool(comparison.mismatches()) == is_mismatch
    assert comparison.cells["yoga", method].verdict == Verdict.NOT_RUN


@pytest.mark.parametrize(("right", "verdict"), [(70, Verdict.EQUAL), (69, Verdict.NOISE)])
def test_the_second_paper_is_in_per_cent(right, verdict):
    run = record("valchng-cnn", "Cricket", right / 72, edition="current")
    assert compare("homenda_table1", [run]).cells["Cricket", "valchng-cnn"].verdict == verdict


def test_a_swapped_split_is_a_data_mismatch_and_not_a_failed_method():
    runs = [record("euclid", d, a, edition="current") for d, a in (("FordB", 0.6), ("Coffee", 1))]
    comparison = compare("table2", runs, edition="current")
    assert comparison.cells["FordB", "euclid"].verdict == Verdict.UNUSABLE
    assert not comparison.mismatches()
    assert comparison.summary("average")["euclid"].sets == 1
    assert "NOT THE PAPER'S EDITION" in table_text(comparison)


def test_summaries_take_the_same_sets_on_both_sides():
    runs = [record("dtw", "Beef", 0.5), record("dtw", "Car", 0.7), record("lcss", "Car", 0.7)]
    comparison = compare("table2", runs, methods=["dtw", "lcss"])
    average, wins = comparison.summary("average")["dtw"], comparison.summary("wins")
    assert (average.ours, average.published, average.sets) == pytest.approx((0.6, 0.683, 2))
    assert [(w.ours, w.published, w.sets) for w in wins.values()] == [(1, 1, 1), (1, 0, 1)]


def test_a_partly_run_category_is_compared_on_its_own_sets():
    runs = [record("dtw", "Beef", 19 / 30), record("dtw", "Coffee", 1.0)]
    cell = compare("table5", runs).cells["Spectro", "dtw"]
    assert (cell.value, cell.sets, cell.verdict) == (pytest.approx(0.8165), 2, Verdict.EQUAL)


def test_a_cell_is_the_mean_of_its_seeds():
    runs = [record("cte", "Beef", accuracy, seed) for seed, accuracy in enumerate((0.4, 0.6))]
    cell = compare("table2", runs).cells["Beef", "cte"]
    assert (cell.ours, cell.seeds) == (0.5, 2)


@pytest.mark.parametrize(
    ("name", "differing"),
    [
        # These lines end in the repeated row and the four moved ones.
        ("table4", {"BirdChicken", "Ham", "HandOutlines", "Haptics", "Herring"}),
        ("homenda_table1", set()),
    ],
)
def test_the_papers_own_figures_give_the_printed_file(name, differing, tmp_path):
    write_table_files(compare(name, as_printed(published_table(name))), tmp_path)
    lines = zip(read(tmp_path / f"{name}.csv"), read_rows(name), strict=True)
    # The second paper's 81.055 is a half, which may round either way.
    assert {ours[0] for ours, printed in lines if ours != printed} - {"Average"} == differing


def test_files_leave_cells_that_were_not_run_empty_and_extras_out(tmp_path):
    runs = [record("dtw", "Coffee", 1.0), record("twed", "Coffee", 0.123)]
    write_table_files(compare("table2", runs, methods=["dtw", "twed"]), tmp_path)
    with (tmp_path / "table2_diff.csv").open() as file:
        diff = list(csv.DictReader(file))
    assert len(diff) == 85 * 9
    assert [(row["dataset"], row["method"]) for row in diff if row["ours"]] == [("Coffee", "dtw")]
    assert ["Coffee", "", "", "", "", "", "1.000", "", "", ""] in read(tmp_path / "table2.csv")
    table, extras = (tmp_path / "table2.md").read_text().split("Not in the paper")
    assert "0.123" in extras
    assert "0.123" not in table


def test_other_settings_are_declared_only_where_they_change_a_method(tmp_path):
    changes = {"epochs": 3}
    results = Results.of([record("rp1-fcn", "Coffee", 1.0, changes=changes)], changes)
    for path in write_table_files(Comparison("table2", results), tmp_path)[1:]:
        assert "epochs=3" in path.read_text()
    assert (
        results.departures(["dtw"]) == Results(None, {"epochs": 200}).departures(["rp-fcn"]) == []
    )


def test_other_readings_appear_once_they_are_run():
    results = Results.of([record("replval-row-cnn", "Plane", 0.9, edition="current")])
    assert default_methods("homenda_table1", results)[2:] == ["replval-row-cnn"]


def test_the_whole_of_table_2_fits_a_terminal():
    text = table_text(compare("table2", as_printed(published_table("table2"))))
    assert max(map(len, text.splitlines())) <= 104


def test_spread_is_in_units_of_the_standard_error_and_needs_five_sets():
    def runs(datasets):
        for dataset in datasets:
            step = (0.25 / record("cte", dataset, 0).n_test / 2) ** 0.5
            yield from (record("cte", dataset, 0.5 + sign * step, sign + 1) for sign in (-1, 1))

    assert measure_spread(Results.of(runs(PILOT_SETS)), "cte") == pytest.approx((1, 12))
    assert measure_spread(Results.of(runs(PILOT_SETS[:4])), "cte") == (0, 4)
    assert noise_band(0.5, 0.5, 100, seeds=1, spread=1) == pytest.approx(0.1 * 3**0.5)


@given(st.floats(0.1, 0.9), st.integers(1, 10_000), st.integers(1, 9), st.floats(0.1, 3))
def test_the_band_narrows_with_more_cases_and_more_seeds(accuracy, n_test, seeds, spread):
    band = noise_band(accuracy, accuracy, n_test, seeds, spread)
    assert noise_band(accuracy, accuracy, n_test + 1, seeds, spread) < band
    assert noise_band(accuracy, accuracy, n_test, seeds + 1, spread) < band


def test_text_stays_text_in_markdown_latex_and_html():
    table = ["a"], [["Gun_Point | <b> 5%"], [r"[_X](y) & \input{y}"]]
    assert r"Gun_Point \| \<b> 5%" in markdown_table(*table)
    assert r"Gun\_Point" in latex_table(*table)
    assert r"5\%" in latex_table(*table)
    assert r"\input" not in latex_table(*table)
    page = to_html(markdown_table(*table), "title")
    assert "<td>Gun_Point | &lt;b&gt; 5%</td>" in page
    assert r"<td>[_X](y) &amp; \input{y}</td>" in page


def test_the_engine_and_the_precision_are_no_departures():
    results = Results(None, {"engine": "tslearn", "precision": "float32"})
    assert results.provenance() == ["Computed with engine=tslearn, precision=float32."]
