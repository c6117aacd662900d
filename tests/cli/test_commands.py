import io
import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import waves
from PIL import Image

from tsclass.cli.main import main

ROOT = Path(__file__).parents[2]


@pytest.fixture
def tsclass(tmp_path, monkeypatch, capsys):
    """Runs a command in a folder that holds train.csv, test.csv and a fitted model.tsc."""
    monkeypatch.chdir(tmp_path)
    for seed, name in enumerate(("train.csv", "test.csv")):
        X, y = waves(seed=seed)
        table = pd.DataFrame(X).add_prefix("t").assign(label=np.array(["-1", "=A1$"])[y])
        table.to_csv(name, index=False)

    def run(command, status=0):
        assert main(shlex.split(command)) == status
        return capsys.readouterr()

    run("fit train.csv --out model.tsc")
    return run


def test_the_walkthrough_runs_as_written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs" / "walkthrough.md").read_text(encoding="utf-8")
    for language, code in re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL):
        if language == "python":
            exec(code, {})
        elif language == "csv":
            assert Path("labels.csv").read_text() == code
        else:
            for line in code.splitlines():
                subprocess.run(f'"{sys.executable}" -m {line}', shell=True, check=True)
    assert Image.open("why/explanation_00002.png").size == Image.open("why.png").size
    series = pd.read_csv("new.csv", index_col=0).to_numpy()
    surge = (series[1] - series[0]).argmax()
    assert abs(np.load("why/explanation_00002.npz")["relevance"].argmax() - surge) <= 6


def test_predict_takes_files_with_and_without_labels_and_writes_no_formula(tsclass):
    labelled = tsclass("predict model.tsc test.csv --probabilities").out
    np.savetxt("bare.csv", waves(seed=1)[0], delimiter=",")
    assert tsclass("predict model.tsc bare.csv --probabilities").out == labelled
    table = pd.read_csv(io.StringIO(labelled))
    assert list(table) == ["id", "label", "p(-1)", "p(=A1$)"]
    assert table.label.tolist() == ["-1", "'=A1$"] * 12


def test_channels_are_matched_by_name(tsclass):
    X, y = waves()
    long = pd.DataFrame({"id": np.repeat(range(24), 64), "time": np.tile(range(64), 24)})
    long = long.assign(a=X.ravel(), b=X[::-1].ravel(), label=np.repeat(y, 64))
    long.to_csv("ab.csv", index=False)
    long[["id", "time", "b", "a", "label"]].to_csv("ba.csv", index=False)
    long.rename(columns={"b": "c"}).to_csv("ac.csv", index=False)
    tsclass("fit ab.csv --out two.tsc")
    assert tsclass("predict two.tsc ba.csv").out == tsclass("predict two.tsc ab.csv").out
    assert "accuracy" in tsclass("compare ab.csv ba.csv --methods euclid").out
    assert "a, c" in tsclass("predict two.tsc ac.csv", 1).err


def test_evaluate_counts_an_unseen_label_as_an_error(tsclass):
    table = pd.read_csv("test.csv")
    table.loc[0, "label"] = "other"
    table.to_csv("test.csv", index=False)
    printed = tsclass("evaluate model.tsc test.csv")
    assert re.findall(r"accuracy +([\d.]+)", printed.out) == ["0.9583", "0.6667"]
    assert printed.out.splitlines()[-1].split() == ["other", "1", "0", "0"]


@pytest.mark.parametrize(
    ("files", "caption"), [("train.csv", "5-fold"), ("train.csv test.csv", "24")]
)
def test_compare_scores_each_method(tsclass, files, caption):
    lines = tsclass(f"compare {files} --methods DTW,rp-filters").out.splitlines()
    assert caption in lines[0]
    assert [line.split()[:2] for line in lines[-2:]] == [
        ["dtw", "1.0000"],
        ["rp-filters", "1.0000"],
    ]


@pytest.mark.parametrize("kind", ["rp1", "valchng", "replval"])
def test_image_writes_a_png_for_each_series(tsclass, kind):
    tsclass(f"image test.csv --kind {kind} --size 20 --out images")
    files = pd.read_csv("images/index.csv").file
    assert [Image.open(f"images/{name}").size for name in files] == [(20, 20)] * 24


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("fit absent.csv --out m.tsc", "absent.csv: No such file"),
        ("fit train.csv --out train.csv", "the training file"),
        ("fit train.csv --out m.tsc --method tsbf", "cannot be saved"),
        ("fit train.csv --out m.tsc --method rp1resnet", "Did you mean rp1-resnet?"),
        ("fit train.csv --out m.tsc --epochs 3", "--epochs does not apply to rp-filters"),
        ("predict train.csv test.csv", "train.csv is damaged or is not a tsclass model"),
        ("evaluate model.tsc test.csv --label none --id label", "has no labels"),
        ("explain model.tsc test.csv --cases 25 --out why", "test.csv has 24"),
    ],
)
def test_errors_are_one_line(tsclass, command, message):
    printed = tsclass(command, status=1)
    assert message in printed.err.splitlines()[-1]
    assert printed.out == ""
    assert not Path("m.tsc").exists()


@pytest.mark.parametrize(
    ("command", "unwanted"),
    [
        ("fit --help", "numpy"),
        ("reproduce table2 --recorded", "numpy"),
        ("fit train.csv --out m.tsc", "keras tensorflow pyts tslearn matplotlib"),
    ],
)
def test_commands_load_only_what_they_need(tsclass, command, unwanted):
    python = [sys.executable, "-X", "importtime", "-m", "tsclass"]
    run = subprocess.run([*python, *command.split()], capture_output=True, text=True, check=True)
    loaded = {line.split("|")[-1].strip() for line in run.stderr.splitlines()}
    assert "tsclass.methods" in loaded
    assert loaded.isdisjoint(unwanted.split())
