"""Nothing vanishes: a table gives all of its series, or a refusal whose advice does."""

import gzip
import tracemalloc

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from tsclass import NearestNeighborClassifier, read_series
from tsclass.data import tabular_formats
from tsclass.data.read import read_cases

rng = np.random.default_rng(0)
X = rng.normal(size=(4, 2, 6)).round(3)
COUNTS = np.tile([5, 3, 9, 3, 7, 1], 4)
LABELS = ["a", "b", "a", "b"]
POINTS = [f"t{time}" for time in range(6)]


@pytest.fixture
def read(tmp_path):
    def read(content, name="data.csv", **options):
        text = content if isinstance(content, str) else content.to_csv(index=False)
        (tmp_path / name).write_text(text)
        return read_cases(tmp_path / name, **options)

    return read


def long(**columns):
    usual = {"id": np.repeat(["p0", "p1", "p2", "p3"], 6), "time": np.tile(range(6), 4)}
    columns = usual | {"v": X[:, 0].ravel()} | columns | {"label": np.repeat(LABELS, 6)}
    return pd.DataFrame({name: column for name, column in columns.items() if column is not None})


def wide(**columns):
    return pd.DataFrame(X[:, 0], columns=POINTS).assign(label=LABELS, **columns)


@pytest.mark.parametrize(
    "name", ["steps", "T", "NO", "uv_index", "index", "cycle", "reaction_time", "y"]
)
@pytest.mark.parametrize("values", [COUNTS, X[:, 1].ravel()], ids=["counts", "fractions"])
def test_a_name_alone_removes_no_measurement(read, name, values):
    cases = read(long(**{name: values}))
    assert cases.channels == ["v", name]
    assert_array_equal(cases.X[:, 1].ravel(), values)


def test_a_count_called_run_does_not_cut_cases_into_pairs_of_points(read):
    table = long(time=None, step=np.tile([0, 0, 0, 1, 1, 1], 4), run=np.tile([5, 9, 7], 8))
    cases = read(table)
    assert (cases.X.shape, cases.channels) == ((4, 3, 6), ["v", "step", "run"])


def test_flags_are_a_channel_and_a_row_counter_is_set_aside(read, tmp_path, capsys):
    cases = read(long(seq=range(24), valve=COUNTS > 4))
    assert_array_equal(cases.X[:, 1].ravel(), COUNTS > 4)
    read_series(tmp_path / "data.csv")
    assert "values: v, valve; ignored: seq" in capsys.readouterr().err
    assert read(long(seq=range(24)), channels="seq,v").channels == ["seq", "v"]


HOURS = ["22:30", "23:00", "23:30", "00:00", "00:30", "01:00"]
DAYS = ["29.03", "30.03", "31.03", "01.04", "02.04", "03.04"]
ACTIVITIES = long(id=np.repeat([1, 2], 12), time=range(24)).rename(
    columns={"id": "user", "label": "activity"}
)
STRAY = pd.concat([wide()] * 3).assign(label=["A", *"babababab", "a", "b"])
# The table, the advice, and the options that follow it.
QUESTIONS = {
    "midnight": (long(time=HOURS * 4), "--time order", {"time": "order"}),
    "day and month": (long(time=None, date=DAYS * 4), "--time order", {"time": "order"}),
    "a counter that wraps": (
        long(time=[22, 23, 24, 1, 2, 3] * 4),
        "--time order",
        {"time": "order"},
    ),
    "a second label": (wide(label2=[0, 1, 1, 0]), "--ignore label2", {"ignore": "label2"}),
    "merged activities": (
        ACTIVITIES,
        "--id user,activity --label activity",
        {"id": "user,activity", "label": "activity"},
    ),
    "a number for each case": (
        long(age=np.repeat([30, 41, 25, 33], 6)),
        "--ignore age",
        {"ignore": "age"},
    ),
    "a stray letter case": (STRAY, "--label-case merge", {"label_case": "merge"}),
}


@pytest.mark.parametrize("name", QUESTIONS)
def test_the_advice_gives_the_right_series(read, name):
    table, advice, options = QUESTIONS[name]
    with pytest.raises(ValueError, match=advice):
        read(table)
    cases = read(table, **options)
    assert_array_equal(cases.X[:4], X[:, 0])
    assert cases.y[:4].tolist() == LABELS


def test_a_continuous_recording_is_sent_to_windows(read):
    table = long(id=None, time=range(24), w=COUNTS)
    with pytest.raises(ValueError, match="--window") as caught:
        read(table)
    assert "--time none" not in str(caught.value)
    cases = read(table, window=3)
    assert (cases.X.shape, cases.y[0].tolist()) == ((1, 2, 24), table.label.tolist())


def test_channels_in_rows_or_in_the_columns_names(read):
    by_row = pd.DataFrame(X.reshape(8, 6), columns=POINTS).assign(
        id=np.repeat(range(4), 2), sensor=["x", "y"] * 4, label=np.repeat(LABELS, 2)
    )
    by_name = pd.DataFrame(X.reshape(4, 12), columns=[f"{c}_{t}" for c in "xy" for t in range(6)])
    melted = long(v=None, x=X[:, 0].ravel(), y=X[:, 1].ravel()).melt(
        ["id", "time", "label"], var_name="tag"
    )
    for table in (by_row, by_name, melted):
        cases = read(table)
        assert_array_equal(cases.X, X)
        assert cases.channels == ["x", "y"]
    for table in (
        by_row.rename(columns={"sensor": "what"}),
        melted.rename(columns={"tag": "what"}),
    ):
        with pytest.raises(ValueError, match="--channel-column what"):
            read(table, label="label")
        assert_array_equal(read(table, label="label", channel_column="what").X, X)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (
            "id,label,t0,t1\np0,a,#DIV/0!,#DIV/0!\np1,b,.1,.2\np2,a,.3,.4\np3,b,.5,.6\n",
            {},
            "line 2: '#DIV/0!'",
        ),
        ("id,label,t0,t1\np0,a,err,err\np1,b,.1,.2\np2,a,.3,.4\np3,b,.5,.6\n", {}, "line 2: 'err'"),
        ("id,label,t0,t1\np0,a,.1,.2\np1,b,.3,.4\np2,a\n", {}, "line 4: series 3 has no values"),
        ("label,t0,t1\na,1,234,987\nb,950,1,100\na,1,5,6\n", {}, "line 2: 4 fields"),
        (
            ",a,a,a,b,b,b\ntime,1,2,3,1,2,3\n1,.1,.5,.2,.7,.3,.9\n2,.4,.1,.6,.2,.8,.3\n",
            {},
            "two header rows",
        ),
        (
            "fine\n1 -8 18\n22 11 9\nworn\n3 1 5\n7 2 2\n",
            {},
            "line 4: 'worn' stands alone. A table",
        ),
        ("10.1,10.9,12.2,12.8,14.3\n.8,.2,-.1,.2,-.7\n1,.9,-.5,.1,-.2\n", {}, "--header no"),
        ("a,.1,.2\n", {"sheet": "x"}, "--sheet does not apply"),
        ("id,t0,t1\na,.1,.2\n", {"id": "id", "ignore": "id"}, "two roles"),
    ],
)
def test_faults_are_named(read, text, options, message):
    with pytest.raises(ValueError, match=message):
        read(text, **options)


def test_joined_files_with_short_rows_keep_every_case(read):
    header = f"id,label,{','.join(POINTS)},t6,t7\n"
    cases = read(
        f"{header}p0,a,.1,.2,,,,,,\np1,b,.3,.4,,,,,,\n{header}" + "p2,a,1,2,3,4,5,6,7,8.5\n" * 3
    )
    assert [len(case) for case in cases.X] == [2, 2, 8, 8, 8]


def test_labels_are_joined_from_another_file(read, tmp_path):
    table, labels = long(id=np.repeat([3, 1, 2, 0], 6)).drop(columns="label"), tmp_path / "y.csv"
    labels.write_text("id;floor;subject\n0;soft rug;u\n1;tile;u\n2;tile;v\n3;soft rug;v\n")
    cases = read(table, labels=labels)
    assert (cases.y.tolist(), cases.groups.tolist()) == (
        ["soft rug", "tile", "tile", "soft rug"],
        list("vuvu"),
    )
    labels.write_text("id,floor\n0,rug\n1,tile\n2,tile\n")
    with pytest.raises(ValueError, match="has no label for 3"):
        read(table, labels=labels)


def trained_on(cases):
    model = NearestNeighborClassifier("euclid").fit(cases.X, cases.y)
    model.layout_, model.channel_names_ = cases.layout, cases.channels
    return model


def test_a_model_matches_later_files_and_frames_by_name(read):
    table = wide(outcome=list("xxyy")).rename(
        columns=lambda name: name.replace("t", "2024-0") if name in POINTS else name
    )
    model = trained_on(read(table, label="outcome"))
    backwards = table[table.columns[::-1]]
    later_year = backwards.rename(columns=lambda name: name.replace("2024", "2025"))
    for later in (backwards, later_year):
        cases = read(later, like=model)
        assert_array_equal(cases.X, X[:, 0])
        assert cases.y.tolist() == model.predict(later).tolist() == list("xxyy")
    with pytest.raises(ValueError, match="lacks columns that training had: 2024-03"):
        read(table.drop(columns="2024-03"), like=model)


def test_a_model_knows_a_file_without_a_header(read):
    def text(rows):
        return "".join(",".join(f"{value:.3e}" for value in row) + "\n" for row in rows)

    model = trained_on(read(text(np.c_[np.abs(X[:, 0]), [0, 1, 0, 1]])))
    later = np.vstack([10 + np.arange(6) ** 1.5, np.abs(X[:, 1])]).round(2)
    for rows, labels in ((np.c_[later, [0] * 5], [0] * 5), (later, None)):
        cases = read(text(rows), like=model)
        np.testing.assert_allclose(cases.X, later, rtol=1e-3)
        np.testing.assert_equal(cases.y, labels and np.array(labels))


def test_compressed_text_parquet_and_an_unsaved_formula(tmp_path):
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(long().to_csv().encode()))
    long(time=pd.to_datetime(np.tile(range(6), 4), unit="D"))[::-1].to_parquet(
        tmp_path / "a.parquet"
    )
    assert_array_equal(read_series(tmp_path / "a.csv.gz")[0], X[:, 0])
    assert_array_equal(read_series(tmp_path / "a.parquet")[0], X[::-1, 0])
    book = openpyxl.Workbook()
    book.active.append(["a", 0.5, "=B1*2", 0.7])
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(ValueError, match="formula in C1 has no saved value"):
        read_series(tmp_path / "a.xlsx")


def test_memory_follows_the_file_when_one_row_is_long(read):
    rows = ["a" + ",0.25,0.5" * 10] * 2000 + ["b" + ",0.25,0.5" * 10_000]
    read("\n".join(rows[:9]))
    tracemalloc.start()
    cases = read("\n".join(rows))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (len(cases.X[-1]), peak < 2e7) == (20_000, True)


AWKWARD = [
    "T",
    "NO",
    "steps",
    "index",
    "Id",
    "cycle",
    "y",
    "x",
    "uv_index",
    "day",
    "flow",
    "target_temp",
]


@settings(max_examples=300)
@given(
    seed=st.integers(0, 10**6),
    names=st.lists(st.sampled_from(AWKWARD), min_size=1, max_size=3, unique=True),
    counts=st.booleans(),
    id_name=st.sampled_from(["id", "run", "subject", "pump"]),
    id_text=st.sampled_from(["{}", "c{}"]),
    time=st.sampled_from([None, "time", "t", "date"]),
    form=st.sampled_from(["long", "long", "shuffled", "melted", "by channel"]),
    style=st.sampled_from([",.", ";,", "\t."]),
    has_index=st.booleans(),
    is_large=st.booleans(),
)
def test_nothing_vanishes(
    tmp_path_factory, seed, names, counts, id_name, id_text, time, form, style, has_index, is_large
):
    rng, names = np.random.default_rng(seed), sorted(names)
    n, length = 4 + seed % 3, 6 + seed % 5
    shape = n, len(names), length
    series = rng.integers(0, 30, shape) if counts else rng.normal(size=shape).round(4)
    about = {
        id_name: [id_text.format(case) for case in range(n)],
        "label": rng.permutation(list("ab" * 3)[:n]),
    }
    if form == "by channel":
        table = pd.DataFrame(series.reshape(-1, length)).add_prefix("t")
        table = table.assign(
            channel=names * n, **{k: np.repeat(v, len(names)) for k, v in about.items()}
        )
    else:
        table = pd.DataFrame(series.swapaxes(1, 2).reshape(-1, len(names)), columns=names)
        table = table.assign(**{k: np.repeat(v, length) for k, v in about.items()})
        if time:
            table[time] = [
                f"2024-03-{t + 8:02}" if time == "date" else t for t in range(length)
            ] * n
        if form == "melted":
            table = table.melt([name for name in table if name not in names])
        if form == "shuffled" and time:
            table = table.sample(frac=1, random_state=seed)
    path = tmp_path_factory.getbasetemp() / "drawn.csv"
    table[rng.permutation(table.columns)].to_csv(
        path, sep=style[0], decimal=style[1], index=has_index
    )
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(tabular_formats, "_HEAD_BYTES", 1 if is_large else 2**15)
            cases = read_cases(path)
    except ValueError as error:
        assert " --" in str(error)
        assert counts or id_name == "pump" or not time or form == "melted"
        return
    order = np.argsort(cases.ids)
    found = np.reshape(cases.X, shape)[order][:, np.argsort(cases.channels or [0])]
    assert_array_equal(found, series)
    assert_array_equal(cases.y[order], about["label"])
