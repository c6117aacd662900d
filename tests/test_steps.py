"""Many training steps in one call."""

import os
import subprocess
import sys

import pytest

SCRIPT = """
import numpy as np, tsclass
from tsclass._keras import steps
from tsclass._keras.backend import keras

def network(x):
    x = keras.layers.BatchNormalization()(keras.layers.Dense(8)(keras.layers.Flatten()(x)))
    return keras.layers.Dropout(0.2)(x)

X, y = np.random.default_rng(0).normal(size=(20, 12)), np.arange(20) % 2
calls, take_steps = [], steps.ManySteps.take_steps
steps.ManySteps.take_steps = lambda *given: calls.append(take_steps(*given)) or calls[-1]
steps._PATIENCE, fits = 1e9, []
for steps.MOST_STEPS in (1, 7):
    model = tsclass.ImageClassifier(
        tsclass.CompressedSeries(), network, epochs=9, batch_size=8, random_state=0
    )
    fits.append(model.fit(X, y, validation_data=(X, y), validation_freq=4))
for name in ("loss", "val_loss"):
    np.testing.assert_allclose(fits[0].history_[name], fits[1].history_[name], 1e-4)
np.testing.assert_allclose(*(model.predict_proba(X) for model in fits), 1e-3)
print(*map(len, calls))
"""


@pytest.mark.parametrize("backend", ["tensorflow", "jax"])
def test_steps_in_a_loop_train_as_single_steps_do_and_pause_for_validation(backend):
    environment = os.environ | {"KERAS_BACKEND": backend}
    calls = subprocess.check_output([sys.executable, "-c", SCRIPT], env=environment, text=True)
    # Epochs 4, 8 and 9 end at steps 10, 20 and 23.
    assert calls.split() == ["1"] * 23 + ["1", "7", "2", "7", "3", "3"]
