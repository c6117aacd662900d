from dataclasses import replace
from itertools import combinations, pairwise
from pathlib import Path

import numpy as np
import pytest
from report_records import as_printed, record

from tsclass import load_dataset
from tsclass._core.resources import RECORDED
from tsclass.data.archive.catalogue import DEVELOPMENT_SETS, RECORDED_SETS, SCOPES
from tsclass.experiments.records import write_record
from tsclass.report.figures import rank_drawing, result_drawings
from tsclass.report.pages import page
from tsclass.report.published import (
    first_paper_columns,
    published_elsewhere,
    published_table,
    read_rows,
)
from tsclass.report.results import Results
from tsclass.report.significance import ALPHA, Ranking, difference, ranking


def row_of(text, *first_cells):
    rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in text.splitlines())
    return next(row for row in rows if tuple(row[: len(first_cells)]) == first_cells)


def columns(scores):
    return {f"m{i}": {f"d{j}": x for j, x in enumerate(row)} for i, row in enumerate(scores)}


@pytest.mark.parametrize("name", ["reproduction", "readings", "epochs"])
def test_the_committed_pages_are_what_the_recorded_runs_give(name):
    committed = Path(__file__).parents[2] / "docs" / f"{name}.md"
    assert committed.read_text(encoding="utf-8") == page(name, Results(RECORDED))


def test_a_difference_worked_out_by_hand():
    gap = difference(*columns([[0.51, 0.52, 0.53, 0.54, 0.55, 0.56], [0.5] * 6]).values())
    assert (gap.sets, gap.wins, gap.ties, gap.losses, gap.is_ahead) == (6, 6, 0, 0, True)
    assert (gap.mean, gap.margin, gap.p) == pytest.approx((0.035, 0.01963, 2 / 2**6), abs=1e-5)


def test_identical_columns_give_p_of_one_and_a_figure():
    same = columns([np.linspace(0.5, 0.9, 20)] * 3)
    order = ranking(same)
    assert difference(same["m0"], same["m1"]).p == order.p == order.pairwise_p["m0"]["m2"] == 1
    drawing = rank_drawing("name", "caption", {"title": order})
    assert drawing.png.startswith(b"\x89PNG")
    assert drawing.p_values.splitlines()[1] == "title,m0,2.000,1.0000,1.0000,1.0000"


def test_nemenyi_agrees_with_demsar():
    scores = np.random.default_rng(0).random((5, 20)).round(3) + np.arange(5)[:, None] / 10
    order = ranking(columns(scores))
    assert order.critical_difference == pytest.approx(2.728 * (5 * 6 / 120) ** 0.5, abs=1e-3)
    for a, b in combinations(order.ranks, 2):
        is_apart = order.ranks[b] - order.ranks[a] > order.critical_difference
        assert (order.pairwise_p[a][b] < ALPHA) == is_apart


@pytest.mark.parametrize(
    ("level", "bars"),
    [
        (["ac"], []),
        (["ab", "ac"], [(1, 2)]),
        (["ab", "bc"], [(1, 2), (2, 3)]),
        (["ab", "bc", "ac"], [(1, 3)]),
    ],
)
def test_a_drawn_bar_spans_no_two_methods_that_differ(level, bars):
    p = {x: {y: float(x == y or x + y in level or y + x in level) for y in "abc"} for x in "abc"}
    order = Ranking(20, {"a": 1.0, "b": 2.0, "c": 3.0}, 0.01, None, p)
    lines = rank_drawing("name", "caption", {"title": order}).figure.axes[0].lines
    drawn = [line.get_xdata() for line in lines if line.get_linewidth() == 3]
    assert sorted((min(x), max(x)) for x in drawn) == bars


@pytest.mark.parametrize(
    ("n_sets", "gain", "verdict"),
    [
        (0, 0.0, "not run"),
        (9, 0.1, "too few sets"),
        (20, 0.1, "so far: holds"),
        (83, 0.1, "holds"),
        (83, 0.0, "not shown"),
        (83, -0.1, "reversed"),
    ],
)
def test_a_claim_needs_enough_sets(n_sets, gain, verdict):
    runs = [record("rp-fcn", dataset, 0.5) for dataset in RECORDED_SETS]
    runs += [record("rp1-fcn", dataset, 0.5 + gain) for dataset in RECORDED_SETS[:n_sets]]
    row = row_of(page("reproduction", Results.of(runs)), "RP1 beats RP, with FCN")
    assert row[1:3] == [f"all: {n_sets} of 83", verdict]


def test_the_papers_own_figures_bear_out_its_descriptive_claims():
    runs = as_printed(published_table("table2"), RECORDED_SETS)
    text = page("reproduction", Results.of(runs + as_printed(published_table("homenda_table1"))))
    assert row_of(text, "all: 83 of 83")[1] == "holds, by no significant margin"
    assert row_of(text, "Device")[1:4] == ["TSBF", "6 of 6", "holds"]
    assert row_of(text, "RP1 + ResNet", "1")[2] == "0.798 (0.798), 83"
    assert row_of(text, "the text")[1:5] == ["10", "holds", "holds", "holds"]
    assert row_of(text, "the other")[2] == "not run"


def test_the_extension_keeps_development_sets_apart():
    theirs = published_elsewhere()["hivecote2"]
    runs = [
        record("rp-filters", name, theirs[name] - 0.1 * (name in DEVELOPMENT_SETS), 0, "current")
        for name in RECORDED_SETS
    ]
    results = Results.of(runs)
    text = page("reproduction", results)
    assert [len(sets) for sets in SCOPES.values()] == [83, 28, 55]
    assert row_of(text, "HIVE-COTE 2", "all: 83 of 83")[5] == "0-55-28"
    assert "extension_ranks" in [drawing.name for drawing in result_drawings(results)]


def test_a_set_counts_on_resamples_only_with_all_30(tmp_path):
    for name, count in (("Coffee", 30), ("Wine", 29)):
        for resample in range(count):
            run = record("rp-filters", name, resample % 2, 0, "current")
            write_record(replace(run, resample=resample), tmp_path)
    text = page("reproduction", Results(tmp_path))
    assert row_of(text, "", "all: 1 of 83")[2] == "0.500"
    assert "minutes of one core" not in text


@pytest.mark.parametrize(("n_sets", "panels"), [(9, 1), (12, 2)])
def test_figures_show_our_panel_only_with_enough_sets(n_sets, panels):
    runs = as_printed(published_table("table2"), RECORDED_SETS[:n_sets])
    drawings = {drawing.name: drawing for drawing in result_drawings(Results.of(runs))}
    assert [len(drawings[f"figure{n}"].figure.axes) for n in (5, 6, 7)] == [panels] * 3
    assert len(drawings["ours_against_published"].figure.axes) == 9


def test_the_audit_finds_exchanged_rows_from_the_runs_and_the_rest_from_the_print():
    table = published_table("table2")
    runs = [record(m, "Beef", table.cells["Car", m].value) for m in ("euclid", "dtw", "lcss")]
    text = page("audit", Results.of(runs))
    assert row_of(text, "Beef")[-1] == "Car"
    assert row_of(text, "table2", "mean")[2] == "8 of 9"
    assert row_of(text, "table3", "population variance")[2] == "8 of 8"
    assert row_of(text, "TSBF of Bagnall et al. (2017)")[2] == "-0.08"
    assert row_of(text, "Our TSBF")[2] == "not run"
    assert row_of(text, "EUCLID")[1] == "23 of 23"
    assert row_of(text, "Inferred")[2] == "63 of 63"


def test_the_audit_pairs_unshuffled_runs_with_shuffled_ones(tmp_path):
    write_record(record("rp1-fcn", "FaceAll", 1352 / 1690), tmp_path)
    write_record(record("rp1-fcn", "FaceAll", 676 / 1690, changes={"shuffle": False}), tmp_path)
    text = page("audit", Results(tmp_path))
    assert row_of(text, "FaceAll") == ["FaceAll", "yes", "0.800", "0.400", "0.463"]
    assert "sorted files: too few sets" in text


@pytest.mark.parametrize("dataset", ["Coffee", "Gun_Point", "Trace"])
def test_the_stored_order_of_training_files_is_the_datas(dataset):
    changes = sum(a != b for a, b in pairwise(load_dataset(dataset)[1]))
    assert [dataset, str(changes)] in read_rows("train_order")


def test_each_listed_move_more_than_halves_the_distance_from_the_recorded_runs():
    printed, moved = (first_paper_columns(corrected=corrected) for corrected in (False, True))
    for method in printed:
        ours = Results(RECORDED).column(method)
        for group in ("two", "uwave"):
            sets = [name for name in printed[method] if name.lower().startswith(group)]
            if any(printed[method][name] != moved[method][name] for name in sets):
                before, after = (
                    sum(abs(ours[name] - paper[method][name]) for name in sets)
                    for paper in (printed, moved)
                )
                assert after < before / 2, (method, group)


def test_the_epoch_study_sets_the_last_epoch_beside_choices_by_the_test_split(tmp_path):
    for seed, curve in ((1, [27, 15]), (2, [12, 21])):
        run = record("rp1-resnet", "Beef", curve[-1] / 30, seed)
        write_record(replace(run, test_curve=curve), tmp_path)
    row = row_of(page("epochs", Results(tmp_path)), "RP1 + ResNet")
    assert row[2:8] == ["1 of 83", "2", "0.600", "0.800", "0.700", "0.900"]
