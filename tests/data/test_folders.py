"""Folders, zips and several files, with a case or a recording in each."""

import shutil

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.io import savemat, wavfile

from tsclass import NearestNeighborClassifier
from tsclass.data.read import read_cases

X = np.random.default_rng(0).normal(size=(12, 2, 20)).round(3)
NAMES = "{label}/*-{subject}.txt"


@pytest.fixture
def folder(tmp_path):
    for case, values in enumerate(X):
        path = tmp_path / "data" / "ab"[case // 6] / f"take-{case}-s{case % 3}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        is_swapped = case == 4
        np.savetxt(
            path,
            values[:: 1 - 2 * is_swapped].T,
            "%g",
            ",",
            header="y,x" if is_swapped else "x,y",
            comments="#",
        )
    (tmp_path / "data" / "README.txt").write_text("Recorded in 2024")
    (tmp_path / "data" / ".DS_Store").write_bytes(b"\0")
    return tmp_path / "data"


@pytest.mark.parametrize("is_zipped", [False, True])
def test_paths_give_labels_and_groups_and_other_files_are_listed(folder, is_zipped):
    path = shutil.make_archive(folder, "zip", folder.parent, "data") if is_zipped else folder
    cases = read_cases(path, names=NAMES)
    assert_array_equal(cases.X, X)
    assert (cases.y.tolist(), cases.groups.tolist()) == (
        list("aaaaaabbbbbb"),
        ["s0", "s1", "s2"] * 4,
    )
    assert cases.summary.endswith("README.txt.")
    assert read_cases(path, names=NAMES, groups="none").groups is None


def test_labels_and_groups_are_joined_by_file_name_or_number(folder):
    rows = [f"take-{case}-s{case % 3},{case % 2}" for case in reversed(range(12))]
    (folder / "labels.csv").write_text("\n".join(["file,state", *rows]))
    assert read_cases(folder, labels="labels.csv").y.tolist() == [0, 1] * 6
    (folder / "labels.csv").write_text("".join(f"{case},{case // 4}\n" for case in range(12)))
    cases = read_cases(
        folder, names="take-{id}-*.txt", labels=folder / "labels.csv", groups="labels.csv"
    )
    assert cases.y.tolist() == list(map(int, cases.groups)) == [0] * 4 + [1] * 4 + [2] * 4


def test_a_model_skips_the_file_that_held_its_labels(folder):
    rows = [f"{path.name},{int(path.parent.name == 'b')}" for path in folder.glob("*/take*.txt")]
    (folder / "labels.csv").write_text("\n".join(["file,state", *rows]))
    cases = read_cases(folder, labels="labels.csv")
    model = NearestNeighborClassifier().fit(cases.X, cases.y)
    model.layout_ = cases.layout
    again = read_cases(folder, like=model)
    assert_array_equal(again.X, cases.X)
    assert "labels.csv" in again.summary
    assert "Skipped: README.txt." in cases.summary


def test_a_damaged_file_is_named_with_its_line(folder):
    path = folder / "b" / "take-8-s2.txt"
    path.write_text(path.read_text().replace(str(X[8, 0, 3]), "oops"))
    with pytest.raises(ValueError, match=r"take-8-s2\.txt, line 5: 'oops'"):
        read_cases(folder)
    path.write_text("x,z\n1.5,2\n3,4\n")
    with pytest.raises(ValueError, match=r"take-8-s2\.txt: it has the channels x, z"):
        read_cases(folder)


def test_wav_files_need_one_rate(tmp_path):
    wavfile.write(tmp_path / "a_1.wav", 8000, np.int16([0, 16384, -32768]))
    wavfile.write(tmp_path / "b_1.wav", 8000, np.uint8([128, 192, 0]))
    assert read_cases(tmp_path, names="{label}_*.wav").X.tolist() == [[0, 0.5, -1]] * 2
    wavfile.write(tmp_path / "c_1.wav", 8800, np.zeros(300, np.int16))
    with pytest.raises(ValueError, match=r"sample rates differ: c_1\.wav has 8800"):
        read_cases(tmp_path)
    (tmp_path / "c_1.wav").write_bytes((tmp_path / "c_1.wav").read_bytes()[:100])
    with pytest.raises(ValueError, match=r"c_1\.wav: it is not a complete WAV"):
        read_cases(tmp_path)


def test_matlab_variables_are_channels_whatever_their_number(tmp_path):
    for case in range(3):
        arrays = {
            f"X{case}_DE_time": X[case, 0, :, None],
            f"X{case}_FE_time": X[case, 1],
            "RPM": 1797,
        }
        savemat(tmp_path / f"{case}.mat", arrays)
    cases = read_cases(tmp_path)
    assert_array_equal(cases.X, X[:3])
    assert cases.channels == ["DE_time", "FE_time"]
    assert_array_equal(read_cases(tmp_path / "*.mat", channels="FE_time").X, X[:3, 1])
