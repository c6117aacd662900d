import json
import os
import subprocess
import sys

import numpy as np
import pytest
from helpers import waves
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import tsclass
from tsclass import load, make_classifier

X, codes = waves()
y = np.array(["é=1", "007"], dtype=object)[codes]
SAVED = {
    "rp-filters": {"n_bands": 12},
    "rp1-resnet": {"epochs": 1, "levels": True},
    "valchng-cnn": {"epochs": 1},
    "replval-cnn": {"epochs": 1},
    "fcn-1d": {"epochs": 1},
    "dtw": {},
    "cte": {},
}


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "model.tsc"
    make_classifier("euclid").fit(X, y).save(path)
    return path


def rewritten(saved, path, change, **arrays):
    content = dict(np.load(saved))
    description = json.loads(content["description"].item())
    change(description)
    np.savez(path, **content | arrays | {"description": json.dumps(description).encode()})
    return path


def test_models_give_the_same_probabilities_in_a_new_process(tmp_path):
    np.save(tmp_path / "X.npy", X)
    expected = {}
    for method, settings in SAVED.items():
        model = make_classifier(method, random_state=np.random.RandomState(0), **settings)
        model.fit(X, y).save(tmp_path / method)
        expected[method] = [model.predict_proba(X).tolist(), model.predict(X).tolist()]
    program = (
        "import json, sys, numpy, tsclass; X = numpy.load('X.npy')\n"
        "models = {name: tsclass.load(name) for name in sys.argv[1:]}\n"
        "print(json.dumps({name: [m.predict_proba(X).tolist(), m.predict(X).tolist()] "
        "for name, m in models.items()}))"
    )
    run = subprocess.run(
        [sys.executable, "-c", program, *SAVED], cwd=tmp_path, capture_output=True, text=True
    )
    assert run.stderr == ""  # nor does TensorFlow announce itself
    assert json.loads(run.stdout) == expected


@given(st.data())
def test_a_damaged_file_is_refused_or_unharmed(saved, data):
    content = bytearray(saved.read_bytes())
    at = data.draw(st.integers(0, len(content) - 1))
    if data.draw(st.booleans()):
        del content[at:]
    else:
        content[at] ^= 0xFF
    damaged = saved.with_name("damaged.tsc")
    damaged.write_bytes(content)
    try:
        model = load(damaged)
    except ValueError as error:
        assert "is damaged or is not a tsclass model" in str(error)
    else:
        assert_array_equal(model.train_.values, X.ravel())


def test_a_newer_format_asks_for_an_upgrade(saved, tmp_path):
    path = rewritten(saved, tmp_path / "new.npz", lambda d: d.update(format_version=3))
    with pytest.raises(ValueError, match=r"format 3, from a newer tsclass.*Upgrade"):
        load(path)


@pytest.mark.parametrize("name", ["load", "os.system", "Path"])
def test_only_tsclass_estimators_are_built(saved, tmp_path, name):
    path = rewritten(saved, tmp_path / "odd.npz", lambda d: d["model"].update(estimator=name))
    with pytest.raises(ValueError, match="unknown estimator"):
        load(path)


def test_a_pickle_inside_is_not_opened(saved, tmp_path):
    path = rewritten(saved, tmp_path / "odd.npz", lambda _: None, array0=np.array([{}]))
    with pytest.raises(ValueError, match="allow_pickle=False"):
        load(path)


def test_a_failed_save_keeps_the_old_file(saved, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    before = sorted(saved.parent.iterdir()), saved.read_bytes()
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match=r"No space left.*model\.tsc"):
        make_classifier("dtw").fit(X, y).save(saved)
    assert (sorted(saved.parent.iterdir()), saved.read_bytes()) == before


def test_an_unfitted_model_is_not_saved(tmp_path):
    with pytest.raises(ValueError, match="not fitted"):
        tsclass.ImageClassifier().save(tmp_path / "model.tsc")
