"""`tsclass benchmark` and `tsclass.benchmark`."""

import sys

import numpy as np
import pandas as pd
import pytest
from helpers import waves
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeClassifier
from sklearn.metrics import balanced_accuracy_score, log_loss, roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from tsclass import benchmark
from tsclass.cli.main import main
from tsclass.experiments.own_methods import OwnMethod
from tsclass.report.metrics import scores


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("TSCLASS_DATA", raising=False)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    yield
    sys.modules.pop("mylab", None)


def test_dtw_gives_the_published_accuracy_on_each_resample(tmp_path):
    options = {"resamples": 4, "against": "1NN-DTW,paper:dtw", "out": tmp_path, "export": "tsml"}
    runs = benchmark({"=a/b": "dtw"}, "gun_point,BasicMotions", **options)
    published = pd.read_csv("published.csv").groupby("method")
    np.testing.assert_allclose(runs.accuracy, published.get_group("1nn_dtw").accuracy, atol=1e-5)
    assert published.get_group("paper:dtw")["resample"].tolist() == [0]
    assert pd.read_csv("wilcoxon.csv").iloc[0].tolist()[:4] == ["'=a/b", "1nn_dtw", 2, 8]
    for name in (
        "table.tex",
        "critical_difference.pdf",
        "scatter.png",
        "accuracy_time.pdf",
        "report.html",
    ):
        assert (tmp_path / name).stat().st_size
    [exported] = tmp_path.glob("tsml/*/Predictions/GunPoint/testResample3.csv")
    lines = exported.read_text().splitlines()
    assert (len(lines), float(lines[2].split(",")[0])) == (153, runs.accuracy[3])


def test_own_methods_run_on_own_sets_and_again_when_they_change(tmp_path, capsys):
    for split, seed in (("TRAIN", 0), ("TEST", 1)):
        X, y = waves(seed=seed)
        X[0, 5] = X[1, 50:] = np.nan
        np.savetxt(f"Mine_{split}.tsv", np.c_[y, X], delimiter="\t")
    source = (
        "import numpy as np\nfrom sklearn import linear_model, pipeline, preprocessing\n"
        "def spectrum(X): return np.abs(np.fft.rfft(X))\n"
        "def good(): return pipeline.make_pipeline("
        "preprocessing.FunctionTransformer(spectrum), linear_model.RidgeClassifier())\n"
        "bad = linear_model.RidgeClassifier(alpha=-1)\n"
    )
    command = "benchmark --methods mylab:good,mylab:bad --datasets Mine --data-dir . --jobs 1"
    for text, made in ((source, 2), (source, 1), (source.replace("np.abs", "2 * np.abs"), 2)):
        (tmp_path / "mylab.py").write_text(text)
        sys.modules.pop("mylab", None)
        assert main(command.split()) == 1
        said = capsys.readouterr().err
        assert f"{made} runs to make" in said
        assert "mylab:bad on Mine, seed 0: InvalidParameterError" in said
        assert pd.read_csv("results/runs.csv").iloc[:, :5].values.tolist() == [
            ["mylab:good", "Mine", 0, 0, 1.0]
        ]


def test_a_methods_identity_follows_its_parameters_and_what_its_functions_use():
    def settings(power=2, alpha=1.0):
        transformer = FunctionTransformer(lambda X: X**power)
        return OwnMethod.of("mine", make_pipeline(transformer, RidgeClassifier(alpha))).settings

    assert settings() == settings()
    assert settings(power=3) != settings() != settings(alpha=2.0)


def test_a_classifier_of_flat_rows_takes_channels_and_gives_its_auc():
    runs = benchmark({"flat": LogisticRegression()}, ["BasicMotions"], jobs=1)
    assert 0.5 < runs.accuracy[0] < runs.auc[0] < 1


@pytest.mark.parametrize(
    ("methods", "datasets", "options", "message"),
    [
        ("nosuch:x", "Coffee", {}, "cannot be imported: ModuleNotFoundError"),
        ({"r": LinearRegression()}, "Coffee", {}, "not a scikit-learn classifier"),
        ("math:pi", "Coffee", {}, "not a scikit-learn classifier"),
        ("dtw", "ACSF", {}, "Did you mean ACSF1"),
        ("dtw", "Coffee", {"against": "hc9"}, "No published results.*hivecote2"),
        ("dtw", "Coffee", {"resamples": 2, "edition": 2015}, "current edition"),
    ],
)
def test_bad_input_is_refused_before_anything_trains(tmp_path, methods, datasets, options, message):
    with pytest.raises(ValueError, match=message):
        benchmark(methods, datasets, out=tmp_path, **options)
    assert not list(tmp_path.iterdir())


def test_scores_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    truth, shares = rng.integers(3, size=50), rng.integers(1, 4, (50, 3))
    shares = shares / shares.sum(axis=1, keepdims=True)
    found = scores(truth, shares.argmax(axis=1), shares)
    assert list(found.values())[1:] == pytest.approx(
        [
            balanced_accuracy_score(truth, shares.argmax(axis=1)),
            log_loss(truth, shares),
            roc_auc_score(truth, shares, multi_class="ovr"),
        ]
    )
