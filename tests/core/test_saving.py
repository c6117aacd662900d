import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from helpers import waves
from hypothesis import given, settings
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
    for method, changes in SAVED.items():
        model = make_classifier(method, random_state=np.random.RandomState(0), **changes)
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
    path = rewritten(saved, tmp_path / "new.npz", lambda d: d.update(format_version=4))
    with pytest.raises(ValueError, match=r"format 4, from a newer tsclass.*Upgrade"):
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


RELEASED = Path(__file__).parents[1] / "released" / "0.1.0"


def edited(path, folder, name, edit):
    """A copy in which `edit` has changed the first array that the attribute `name` holds."""
    content = dict(np.load(path))
    entry = json.dumps(json.loads(content["description"].item())["model"]["learned"][name])
    key = re.search(r"array\d+", entry)[0]
    return rewritten(
        path, folder / "edited.npz", lambda _: None, **{key: edit(content[key].copy())}
    )


def with_field(field, value):
    def edit(array):
        array[field][0] = value
        return array

    return edit


@pytest.mark.parametrize(
    ("model", "name", "edit"),
    [
        ("rp-filters", "bands_", with_field("channels", 10**6)),
        ("rp-filters", "bands_", with_field("lags", -(10**6))),
        ("rp-filters", "bands_", with_field("dilation", 2**30)),
        ("rp-filters", "forests_", with_field("child", 0)),
        ("rp-filters", "filters_", lambda array: array[:-1]),
        ("rp-filters", "weights_", lambda array: array[:, :-5]),
        ("rp-filters", "blend_", lambda array: array * np.nan),
        ("rp-filters", "tree_columns_", lambda array: array + 10**6),
        ("dtw", "train_", lambda array: array[:-3]),
        ("dtw", "codes_", lambda array: array - 1),
        ("cte", "fractions_", lambda array: array + 1),
        ("fcn-1d", "weights_", lambda array: array[:-1]),
        ("fcn-1d", "spread_", lambda array: array * 0),
    ],
)
def test_arrays_that_no_fit_can_give_are_refused(tmp_path, model, name, edit):
    with pytest.raises(ValueError, match="is damaged"):
        load(edited(RELEASED / f"{model}.tsc", tmp_path, name, edit))


def test_any_edit_breaks_the_checksum(saved, tmp_path):
    with pytest.raises(ValueError, match="checksum"):
        load(edited(saved, tmp_path, "train_", lambda array: array + 1e-9))


def test_an_archive_that_unpacks_too_far_is_refused_unread(saved, tmp_path):
    np.savez_compressed(
        tmp_path / "m.npz", **np.load(saved), more=np.zeros(2**28 + 2**20, np.uint8)
    )
    with pytest.raises(ValueError, match="unpacks to 2"):
        load(tmp_path / "m.npz")


@settings(max_examples=int(os.environ.get("TSCLASS_FUZZ", 200)))
@given(st.sampled_from(["rp-filters", "dtw", "cte"]), st.integers(0, 2**32))
def test_a_fuzzed_model_is_refused_or_predicts(tmp_path_factory, name, seed):
    rng, path = np.random.default_rng(seed), RELEASED / f"{name}.tsc"
    content = dict(np.load(path))
    key = str(rng.choice([*content, "description", "description"]))
    if key == "description":
        text = content[key].item().decode()
        place = rng.choice(list(re.finditer(r"-?[\d.]+(?=[],}])|null|false", text)))
        value = rng.choice(["0", "-1", "3", "1e9", "2000000000", "null", '"x"', "[]", "0.5"])
        content[key] = (text[: place.start()] + value + text[place.end() :]).encode()
    else:
        data = content[key].reshape(-1).view(np.uint8)
        data[rng.integers(len(data), size=3)] = rng.choice([0, 1, 127, 255], 3)
    np.savez(damaged := tmp_path_factory.getbasetemp() / "fuzzed.npz", **content)
    series = json.loads((RELEASED / "expected.json").read_text())["series"]
    try:
        with np.errstate(all="ignore"):
            probabilities = load(damaged).predict_proba(series)
    except ValueError as error:
        assert re.search("is damaged|newer tsclass|training had|needs series", str(error))
    else:
        assert probabilities.shape == (len(series), 2)
