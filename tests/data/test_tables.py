"""CSV and Excel as people save them: the clean file's arrays, or a message that settles it."""

import argparse
import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tsclass.cli.file_options import add_file_options, file_options
from tsclass.data.read import read_cases, read_series

X = np.random.default_rng(0).normal(size=(8, 6)).round(4)
NUMBERS = [1, 2, 1, 2, 2, 1, 1, 2]
WORDS = ["Banana", "a", "A", "none", "Banana", "a", "A", "none"]
IDS = [f"s{case}" for case in range(8)]
POINTS = [f"t{time}" for time in range(6)]


@pytest.fixture
def write(tmp_path):
    def write(text, name="data.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return write


def csv(*columns, header=None, delimiter=","):
    rows = np.column_stack([np.array(column).astype(str) for column in columns]).tolist()
    return "".join(delimiter.join(map(str, row)) + "\n" for row in [header or [], *rows] if row)


CLEAN = csv(NUMBERS, X, header=["label", *POINTS])
FRAME = pd.DataFrame(X)

SAME = {
    "no header": (csv(NUMBERS, X), NUMBERS),
    "label last": (csv(X, NUMBERS), NUMBERS),
    "float labels": (csv([f"{n:.7e}" for n in NUMBERS], X, delimiter="   "), NUMBERS),
    "words": (csv(X, WORDS), WORDS),
    "codes": (csv(["007", "7"] * 4, X), ["007", "7"] * 4),
    "mixed labels": (csv(["x", "1", "2", "1"] * 2, X), ["x", "1", "2", "1"] * 2),
    "unlabelled": (csv(X), None),
    "unlabelled with header": (csv(X, header=POINTS), None),
    "ids only": (csv(IDS, X), None),
    "row numbers only": (csv(range(8), X), None),
    "row numbers": (csv(range(101, 109), NUMBERS, X), NUMBERS),
    "text ids": (csv(IDS, X, NUMBERS), NUMBERS),
    "repeated subject": (csv([1, 2] * 4, WORDS, X, header=["Subject", "Class", *POINTS]), WORDS),
    "date of each case": (
        csv([f"2024-01-0{d + 1}" for d in range(8)], WORDS, X, header=["date", "y", *POINTS]),
        WORDS,
    ),
    "label by its odd name": (csv(X, NUMBERS, header=[*POINTS, "grade"]), NUMBERS),
    "label in the middle": (
        csv(X[:, :3], NUMBERS, X[:, 3:], header=[*POINTS[:3], "target", *POINTS[3:]]),
        NUMBERS,
    ),
    "empty label column": (csv([""] * 8, X, header=["label", *POINTS]), None),
    "pandas": (FRAME.to_csv(), None),
    "pandas without index": (FRAME.to_csv(index=False), None),
    "pandas with labels": (FRAME.assign(kind=WORDS).to_csv(), WORDS),
    "pandas, label in column 0": (pd.DataFrame(np.c_[NUMBERS, X]).to_csv(), NUMBERS),
    "R": (csv([f'"{i}"' for i in range(1, 9)], X, WORDS, header=[*POINTS, "sp"]), WORDS),
    "savetxt": ("# label " + " ".join(POINTS) + "\n" + csv(NUMBERS, X, delimiter=" "), NUMBERS),
    "wavelengths": (csv(X, header=[400, 402.5, 404, 407, 409, 412]), None),
    "wavelengths and words": (csv(WORDS, X, header=["species", *range(400, 412, 2)]), WORDS),
    "title rows": ("Pump trial, March\nRate,100,Hz\n,,\n" + CLEAN, NUMBERS),
    "title without header": ("Pump trial\nRate,100\n" + csv(NUMBERS, X), NUMBERS),
    "units row": (CLEAN.replace("t5\n", "t5\n" + ",mV" * 6 + "\n"), NUMBERS),
    "row of dashes": (CLEAN.replace("t5\n", "t5\n" + ",-" * 6 + "\n"), NUMBERS),
    "columns out of order": (csv(X[:, ::-1], header=POINTS[::-1]), None),
    "note below": (CLEAN + "\nSource: our own lab\n", NUMBERS),
    "repeated header": (CLEAN.replace("\n2,", "\nlabel," + ",".join(POINTS) + "\n2,", 1), NUMBERS),
    "Windows": ("\ufeff" + CLEAN.replace("\n", ",\r\n\r\n,,,\r\n"), NUMBERS),
    "empty first column": ("," + CLEAN.replace("\n", "\n,"), NUMBERS),
    "semicolons": ("sep=;\n" + CLEAN.replace(",", ";").replace(".", ","), NUMBERS),
    "tabs and decimal commas": (CLEAN.replace(",", "\t").replace(".", ","), NUMBERS),
    "quoted decimal commas": (
        csv(NUMBERS, [[f'"{v}"'.replace(".", ",") for v in row] for row in X]),
        NUMBERS,
    ),
    "quoted labels": (csv(['"a, b"', '"c ""d"""'] * 4, X), ["a, b", 'c "d"'] * 4),
    "spaces and minus signs": (CLEAN.replace(",", " , ").replace("-", "\u2212"), NUMBERS),
}


@pytest.mark.parametrize("name", SAME)
def test_gives_the_clean_arrays(write, name):
    text, labels = SAME[name]
    found, y = read_series(write(text))
    np.testing.assert_array_equal(found, X, strict=True)
    assert labels == (None if y is None else y.tolist())


COUNTS = np.random.default_rng(1).integers(0, 6, size=(8, 6))
RAMP = np.vstack([np.arange(6) / 2 + 0.25, X[1:]])
GROUPED = 'label,t0,t1\na,"1,234",987\nb,"2,500",12\n'

# Text, the message, the options that it asks for, and the series that they give.
AMBIGUOUS = {
    "two labels": (csv(NUMBERS, X, NUMBERS), "line 1.*--label", {"label": 1, "id": 8}, X),
    "two names": (
        csv(WORDS, NUMBERS, X, header=["label", "class", *POINTS]),
        "--label",
        {"label": "CLASS"},
        X,
    ),
    "counts": (csv(NUMBERS, COUNTS), "line 1.*--label 1", {"label": "first"}, COUNTS),
    "one class": (csv([1] * 8, X), "line 1.*--label 1", {"label": "first"}, X),
    "subject": (csv([5, 6] * 4, WORDS, X), "line 1|column 1", {"label": 2, "id": 1}, X),
    "age": (
        csv(WORDS, [30, 41] * 4, X, header=["label", "age", *POINTS]),
        "line 2.*--ignore age",
        {"ignore": "age"},
        X,
    ),
    "fractional labels": (csv([0.5, 1.5] * 4, X), "--label 1", {"label": 1}, X),
    "serial numbers": (
        csv(np.arange(900, 980, 10), WORDS, COUNTS),
        "--ignore 1",
        {"ignore": 1},
        COUNTS,
    ),
    "time and value": (csv(range(6), X[0]), "--time", {"time": 1}, X[:1]),
    "ramp": (csv(RAMP), "line 1.*--header", {"header": False}, RAMP),
    "thousands": (
        GROUPED,
        "line 2.*'1,234'.*--decimal",
        {"decimal": "."},
        [[1234, 987], [2500, 12]],
    ),
    "dots": ("a;1.234;987\na;2.500;12\n", "--decimal", {"decimal": ","}, [[1234, 987], [2500, 12]]),
    "unknown id": (
        "pump,time,v\n7,0,.5\n7,1,.6\n8,0,.1\n8,1,.2\n",
        "line 2.*--id",
        {"id": "pump"},
        [[0.5, 0.6], [0.1, 0.2]],
    ),
    "long without header": (
        csv(np.repeat(IDS, 6), list(range(6)) * 8, X.ravel()),
        "--id and --time",
        {"id": 1, "time": 2},
        X,
    ),
    "day or month": (
        "id,date,v\na,01/02/2024,.5\na,02/01/2024,.6\n",
        "line 2.*--time order",
        {"time": "order"},
        [[0.5, 0.6]],
    ),
}


@pytest.mark.parametrize("name", AMBIGUOUS)
def test_ambiguity_names_the_option_that_settles_it(write, name):
    text, message, options, expected = AMBIGUOUS[name]
    path = write(text)
    with pytest.raises(ValueError, match=f"data.csv.*({message})"):
        read_series(path)
    np.testing.assert_array_equal(read_series(path, **options)[0], expected)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", {}, "no series"),
        ("label,t0,t1\n", {}, "no column holds numbers"),
        (CLEAN.replace(str(X[2, 3]), "oops"), {}, "line 4: 'oops' is not a number"),
        (csv(NUMBERS, X).replace(str(X[0, 3]), "oops"), {}, "line 1: 'oops' is not a number"),
        (CLEAN.replace(str(X[2, 3]), "1,5"), {}, "line 4: 8 fields"),
        (CLEAN.replace("\n2,", "\n,", 1), {}, "line 3: the label is missing"),
        (CLEAN.replace("\n2,", '\n"2,', 1), {}, "line 3: a quotation mark is not closed"),
        (CLEAN + "1,,,\n", {}, "line 10: series 9 has no values"),
        (CLEAN + "Total,1,2,3,4,5,6\n", {}, "line 10: .*summary"),
        (CLEAN, {"label": "kind"}, "--label kind: there is no such column"),
        (CLEAN, {"decimal": ","}, "line 2: .*--decimal"),
        (CLEAN, {"encoding": "klingon"}, "no such encoding"),
        ("id,time,v\na,0,1\na,1,2\na,1,3\n", {}, "line 4: .*already has a row"),
        ("id,time,v,label\na,0,1,x\na,1,2,y\n", {}, "line 3: the label changes"),
        ("id,time,v\na,2024-01-01,1\na,soon,2\n", {}, "line 3: 'soon' is not a time"),
    ],
)
def test_faults_name_the_file_and_line(write, text, options, message):
    with pytest.raises(ValueError, match=f"data.csv.*{message}"):
        read_series(write(text), **options)


def test_other_encodings_need_the_option(write):
    path = write(csv(["tea", "café"] * 4, X), encoding="cp1252")
    with pytest.raises(ValueError, match=r"line 2.*--encoding"):
        read_series(path)
    assert read_series(path, encoding="cp1252")[1][1] == "café"


@pytest.mark.parametrize(
    "text",
    [
        "1,.5,,.7\n2,.1,.2\n1,.3,.9,.4\n",
        "1,.5,NaN,.7\n2,.1,.2,NaN\n1,.3,.9,.4\n",
        ".5,NA,.7,1\n.1,.2,2\n.3,.9,.4,1\n",
        "label,values\n1,.5,?,.7\n2,.1,.2\n1,.3,.9,.4\n",
        "t0;t1;t2;class\n0,5;#N/A;0,7;1\n0,1;0,2;;2\n0,3;0,9;0,4;1\n",
    ],
)
def test_gaps_stay_and_padding_goes(write, text):
    found, y = read_series(write(text))
    np.testing.assert_equal(found, [[0.5, np.nan, 0.7], [0.1, 0.2], [0.3, 0.9, 0.4]])
    assert y.tolist() == [1, 2, 1]


def test_columns_sorted_as_text_go_back_in_order(write):
    text = "h1,h10,h2\n0.1,0.3,0.2\n"
    assert read_series(write(text))[0].tolist() == [[0.1, 0.2, 0.3]]


def test_grouped_thousands(write):
    for text in ('a,"1,234.5",2\na,3,4\n', "a;1.234,5;2\na;3;4\n", "a;1 234,5;2\na;3;4\n"):
        assert read_series(write(text))[0].tolist() == [[1234.5, 2], [3, 4]]


@pytest.mark.parametrize(
    "text", ["0.5\n0.1\n0.7\n", "v\n0.5\n0.1\n0.7\n", "t,y\n2,.7\n0,.5\n1,.1\n"]
)
def test_a_single_column_is_one_series(write, text):
    assert read_series(write(text))[0].tolist() == [[0.5, 0.1, 0.7]]


@pytest.mark.parametrize(
    "times",
    [
        [0, 1, 2, 10, 11, 100],
        [f"2024-01-{day:02} 09:30:00" for day in range(9, 15)],
        ["30/01/2024", "31/01/2024", "01/02/2024", "02/02/2024", "01/03/2024", "01/01/2025"],
        ["9:58", "9:59", "10:00", "10:01", "10:02", "10:03"],
    ],
)
@pytest.mark.parametrize("melted", [False, True])
def test_long_form_in_any_order(write, times, melted):
    frame = pd.DataFrame({"id": np.repeat(IDS, 6), "time": times * 8, "x": X.ravel()})
    frame = frame.assign(y=-frame.x, activity=np.repeat(WORDS, 6))
    if melted:
        frame = frame.melt(["id", "time", "activity"])
    found, y, ids, _ = read_cases(write(frame.sample(frac=1, random_state=0).to_csv()))
    order = np.argsort(ids)
    np.testing.assert_array_equal(found[order], np.stack([X, -X], axis=1))
    assert (ids[order].tolist(), y[order].tolist()) == (IDS, WORDS)


def test_long_form_with_unequal_lengths_and_an_unnamed_label(write):
    found, y, ids, _ = read_cases(
        write("id,t,v,grade\n07,0,5,2\n07,1,6,2\n3,0,1,1\n3,1,2,1\n3,2,4,1\n")
    )
    np.testing.assert_equal(found, [[5, 6], [1, 2, 4]])
    assert (y.tolist(), ids.tolist()) == ([2, 1], ["07", "3"])


@pytest.mark.parametrize(
    ("text", "classes", "series", "labels", "ids"),
    [
        (csv(COUNTS), [1, 2], COUNTS, None, None),
        (csv(NUMBERS, COUNTS + 9), [1, 2], COUNTS + 9, NUMBERS, None),
        (csv(X, [2] * 8), [1, 2], X, [2] * 8, None),
        (csv(NUMBERS, X), ["1", "2", "x"], X, list(map(str, NUMBERS)), None),
        (csv(IDS[:2], X[:2]), ["a", "b"], X[:2], None, IDS[:2]),
        (csv([71, 72], X[:2]), [1, 2], X[:2], None, ["71", "72"]),
        (csv(IDS, X), IDS, X, IDS, None),
    ],
)
def test_a_model_tells_labels_from_values(write, text, classes, series, labels, ids):
    cases = read_cases(write(text), length=6, classes=np.array(classes))
    np.testing.assert_array_equal(cases.X, series)
    assert [None if part is None else part.tolist() for part in cases[1:3]] == [labels, ids]


def test_archive_names_put_the_label_first(write):
    path = write(csv(NUMBERS, COUNTS, delimiter="\t"), "Counts_TRAIN.tsv")
    np.testing.assert_array_equal(read_series(path)[0], COUNTS)


def test_workbooks(tmp_path):
    path, book = tmp_path / "data.xlsx", openpyxl.Workbook()
    days = [datetime.date(2024, 1, day) for day in range(1, 7)]
    for row in [["Pump trial"], [], [None, "ID", *days, "Class"]]:
        book.active.append(row)
    for case, row in enumerate(X.tolist()):
        book.active.append([None, case, *row, NUMBERS[case]])
    book.create_sheet("Notes").append(["Nothing here"])
    book.save(path)
    found, y = read_series(path)
    np.testing.assert_array_equal(found, X)
    assert y.tolist() == NUMBERS

    book.create_sheet("Other").append([0.5, 0.25, 0.75])
    book.save(path)
    with pytest.raises(ValueError, match="Sheet, Other with --sheet"):
        read_series(path)
    assert read_series(path, sheet="Other")[0].tolist() == [[0.5, 0.25, 0.75]]
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(ValueError, match="not a complete"):
        read_series(path)


def test_command_line_options(write):
    parser = argparse.ArgumentParser()
    add_file_options(parser)
    assert file_options(parser.parse_args([])) == {}
    options = file_options(parser.parse_args(["--label", "last", "--header", "no"]))
    assert read_series(write(csv(COUNTS, NUMBERS)), **options)[1].tolist() == NUMBERS


@settings(max_examples=200)
@given(
    seed=st.integers(0, 10**6),
    shape=st.tuples(st.integers(4, 14), st.integers(5, 12)),
    values=st.sampled_from(["noise", "counts", "rising"]),
    labels=st.sampled_from([None, (0, 1), (-1, 1), ("up", "down")]),
    label_last=st.booleans(),
    ids=st.sampled_from([None, "{}", "case {}"]),
    header=st.sampled_from([None, "t{}", "{}", "4{:02}.5"]),
    style=st.sampled_from([",.", ";,", "\t.", ";."]),
    title=st.sampled_from(["", "Trial 7\n\n"]),
)
def test_never_a_silent_misread(
    tmp_path_factory, seed, shape, values, labels, label_last, ids, header, style, title
):
    rng = np.random.default_rng(seed)
    series = {
        "noise": rng.normal(size=shape).round(4),
        "counts": rng.integers(0, 500, size=shape),
        "rising": rng.random(shape).cumsum(axis=1).round(4),
    }[values]
    y = labels and [labels[case % 2] for case in range(shape[0])]
    parts = [([(header or "").format(time) for time in range(shape[1])], series)]
    if y:
        parts.insert(label_last, (["outcome"], y))
    if ids:
        parts.insert(0, (["specimen"], [ids.format(case + 1) for case in range(shape[0])]))
    names = header and [name for part in parts for name in part[0]]
    text = csv(*(part[1] for part in parts), header=names, delimiter=style[0])
    path = tmp_path_factory.getbasetemp() / "drawn.csv"
    path.write_text(title + text.replace(".", style[1]))
    try:
        found, found_y = read_series(path)
    except ValueError as error:
        assert " --" in str(error)
        assert values != "noise"
    else:
        np.testing.assert_array_equal(found, series)
        assert y == (None if found_y is None else found_y.tolist())
