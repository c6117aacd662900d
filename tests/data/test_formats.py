"""The archive's formats and NumPy's."""

import os

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tsclass import NearestNeighborClassifier
from tsclass.data.read import read_cases, read_series

TS = "@problemName P\n@classLabel true 1 2\n@data\n"
ARFF = "@relation P\n@attribute a numeric\n@attribute b real\n@attribute c numeric\n"
ARFF += "@attribute target {1,2}\n@data\n"


def read(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    return read_series(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("p.tsv", "1\t-1.5\t2.5\t0.1\n2\t3.25\t0.5\t7\n"),
        ("P_TRAIN", "1,-1.5,2.5,0.1\n2,3.25,0.5,7"),
        ("p.txt", "  1.0000000e+000 -1.5e+000  2.5 1e-001\n  2.0000000e+000  3.25  0.5 7\n"),
        ("P_TEST.txt", "   1.0000000e+00  -1.5 2.5 .1\n   2.0000000e+00   3.25 .5 7\n"),
        ("p.ts", f"# note\n{TS}-1.5,2.5,0.1:1\r\n3.25,0.5,7:2\n\n"),
        ("p.ts", f"@timeStamps true\n{TS}(0,-1.5),(1,2.5),(2,.1):1\n(10,7),(2,3.25),(3,.5):2\n"),
        ("p.arff", f"% note\n{ARFF}-1.5,2.5,0.1,1\n3.25, 0.5, 7, '2'\n"),
    ],
)
def test_the_same_two_rows_in_every_format(tmp_path, name, text):
    X, y = read(tmp_path, name, text)
    np.testing.assert_array_equal(X, np.array([[-1.5, 2.5, 0.1], [3.25, 0.5, 7]]), strict=True)
    np.testing.assert_array_equal(y, np.array([1, 2], dtype=np.int64), strict=True)


def test_ts_channels_gaps_lengths_and_letter_case(tmp_path):
    text = "@classLabel true A a Banana\n@data\n1,,3:4,?,6:A\n1,2:3,4:a\n1:2:Banana\n"
    X, y = read(tmp_path, "p.ts", text)
    np.testing.assert_equal(X, [[[1, np.nan, 3], [4, np.nan, 6]], [[1, 2], [3, 4]], [[1], [2]]])
    assert y.tolist() == ["A", "a", "Banana"]


def test_ts_with_dates_and_without_labels(tmp_path):
    channel = "(2007-01-01 00:01:00,-2),(2007-01-01 00:00:00,1)"
    X, y = read(
        tmp_path, "p.ts", f"@timeStamps true\n@classLabel false\n@data\n{channel}:{channel}"
    )
    assert (X.tolist(), y) == ([[[1, -2], [1, -2]]], None)


def test_relational_arff(tmp_path):
    text = "@attribute r relational\n@attribute a numeric\n@attribute b numeric\n@end r\n"
    text += "@attribute kind {'a, b',c}\n@data\n'1,2\\n3,4','a, b'\n\"5,6\\n?,8\",c\n"
    X, y = read(tmp_path, "p.arff", text)
    np.testing.assert_equal(X, [[[1, 2], [3, 4]], [[5, 6], [np.nan, 8]]])
    assert y.tolist() == ["a, b", "c"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("p.ts", TS + "1,2:1\n1,x:2\n", "line 5: 'x' is not a number"),
        ("p.ts", TS + "1,2:1\n1,2:3,4:2\n", "line 5: 2 channels"),
        ("p.ts", TS + "1,2:3,4\n", "line 4: the label '3,4'"),
        ("p.ts", TS + "1,2\n", "line 4: .*no ':label'"),
        ("p.ts", TS, "no series"),
        ("p.ts", "1,2:1\n", "'@data' is missing"),
        ("p.ts", "@targetLabel true\n@data\n1,2:0.5\n", "regression"),
        ("p.arff", ARFF + "1,2,1\n", "line 7: 3 values for 4"),
        ("p.arff", ARFF + "{0 1}\n", "line 7: sparse"),
        ("p.npy", "1,2,3", "damaged"),
        ("p.xls", "", r"\.xlsx"),
    ],
)
def test_faults_name_the_file_and_line(tmp_path, name, text, message):
    with pytest.raises(ValueError, match=f"{name}.*{message}"):
        read(tmp_path, name, text)


def test_numpy_files(tmp_path):
    X, y = np.random.default_rng(0).normal(size=(4, 5)), np.array([1, 2, 2, 1])
    npy, npz = tmp_path / "p.npy", tmp_path / "p.npz"
    np.save(npy, X[..., None])
    np.testing.assert_equal(read_series(npy), (X, None))
    np.save(npy, np.c_[y, X])
    with pytest.raises(ValueError, match="--label first"):
        read_series(npy)
    np.testing.assert_equal(read_series(npy, label="first"), (X, y))
    np.savez(npz, X, y.astype(float))
    np.testing.assert_equal(read_series(npz), (X, y))
    np.savez(npz, X_train=X[:1], y_train=y[:1], X_test=X, y_test=y)
    with pytest.raises(ValueError, match="--sheet"):
        read_series(npz)
    np.testing.assert_equal(read_series(npz, sheet="X_test"), (X, y))
    np.savez(npz, X=X, y=y[:3])
    with pytest.raises(ValueError, match="4 series but labels"):
        read_series(npz)
    np.savez(npz, X=X, y=y.astype(object))
    with pytest.raises(ValueError, match="never unpickled"):
        read_series(npz)


def test_arff_follows_wekas_spec(tmp_path):
    text = "@attribute case_id numeric\n@attribute Class {x,'won\\'t'}\n@attribute a real\n"
    text += "@attribute b real % a note\n@attribute site {u,v}\n@data\n"
    text += "7,x,1,2,u % a note\n9\t'won\\'t'\t3\t4\tv,{2.5}\n"
    (tmp_path / "p.arff").write_text(text)
    cases = read_cases(tmp_path / "p.arff")
    np.testing.assert_equal(tuple(cases)[:3], ([[1, 2], [3, 4]], ["x", "won't"], ["7", "9"]))
    assert cases.weights.tolist() == [1, 2.5]
    assert read_cases(tmp_path / "p.arff", label="site").y.tolist() == ["u", "v"]
    with pytest.raises(ValueError, match="--id nosuch: there is no such column"):
        read_cases(tmp_path / "p.arff", id="nosuch")
    with pytest.raises(ValueError, match="line 7: 'z' is not among Class's values"):
        read(tmp_path, "p.arff", text.replace("7,x", "7,z"))


def test_ts_of_aeon_and_sktime_without_labels_and_with_uneven_stamps(tmp_path):
    for text in ("@targetlabel false\n@data\n1,2\n3,4\n", "@classLabel false\n@data\n1,2:\n3,4:\n"):
        np.testing.assert_equal(read(tmp_path, "p.ts", text), (np.array([[1, 2], [3, 4]]), None))
    X, _ = read(tmp_path, "p.ts", f"@timeStamps true\n{TS}(0,1),(2,3):(0,4),(1,5),(2,6):1\n")
    np.testing.assert_equal(X, [[[1, np.nan, 3], [4, 5, 6]]])
    with pytest.raises(ValueError, match=r"--time does not apply to a \.ts file"):
        read_series(tmp_path / "p.ts", time="order")


def test_an_array_with_more_channels_than_points_needs_its_axis(tmp_path):
    X = np.random.default_rng(0).normal(size=(4, 9, 2))
    np.savez(tmp_path / "p.npz", X=X, y=[0, 1, 0, 1])
    with pytest.raises(ValueError, match=r"\(4, 9, 2\).*--channel-axis -1"):
        read_series(tmp_path / "p.npz")
    np.testing.assert_equal(read_series(tmp_path / "p.npz", channel_axis=-1)[0], X.swapaxes(1, 2))
    model = NearestNeighborClassifier().fit(*read_series(tmp_path / "p.npz", channel_axis=1))
    assert model.n_channels_ == 9


SAMPLES = {
    "p.ts": f"@timeStamps true\n{TS}(0,-1.5),(1,2.5):(0,1),(2,3):1\n(3,7),(2,3):(0,1):2\n",
    "p.arff": f"{ARFF}-1.5,2.5,0.1,1 % note\n3.25,'0.5',?,2,{{3}}\n",
    "wide.csv": 'Title\nid,label,t0,t1,t2\np0,a,1.5,2,3\np1,"b",4,5.5,\np2,a,7,8,9\np3,b,1,2,3\n',
    "long.csv": "id;time;tag;v\na;09:00;x;1,5\na;09:01;x;2\na;09:00;y;3\n"
    "b;09:00;x;4\nb;09:01;y;5\n",
}


@settings(max_examples=int(os.environ.get("TSCLASS_FUZZ", 600)))
@given(
    st.sampled_from(list(SAMPLES)),
    st.lists(
        st.tuples(
            st.integers(0, 200), st.integers(0, 12), st.text(",;:\n\"'{}()#%?-.e1 a\t@", max_size=3)
        ),
        min_size=1,
        max_size=4,
    ),
)
@example("long.csv", [(8, 0, "1{")])
def test_a_mangled_file_is_read_or_refused_by_name(tmp_path_factory, name, edits):
    text = SAMPLES[name]
    for place, cut, insert in edits:
        place %= len(text) + 1
        text = text[:place] + insert + text[place + cut :]
    try:
        X, y = read(tmp_path_factory.getbasetemp(), name, text)
    except ValueError as error:
        assert name in str(error)
    else:
        assert y is None or len(y) == len(X)
