"""Keras, imported without TensorFlow's start-up messages. Import this module on first use."""

import logging
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from tsclass._core.resources import cache_folder


@contextmanager
def _native_stderr_held_back() -> Iterator[None]:
    """TensorFlow's C++ logs to the descriptor before it reads its own log level."""
    sys.stderr.flush()
    original = os.dup(2)
    with tempfile.TemporaryFile() as sink:
        os.dup2(sink.fileno(), 2)
        try:
            yield
        finally:
            sys.stderr.flush()
            os.dup2(original, 2)
            os.close(original)


os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
# Both backends would otherwise take a whole GPU, which several workers are meant to share.
os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")

with _native_stderr_held_back():
    import keras

    _DEVICE = str(getattr(keras.ops.zeros(1), "device", "cpu")).lower()

# Each new network is traced once, which TensorFlow takes for one function traced over and over.
logging.getLogger("tensorflow").addFilter(lambda record: "retracing" not in record.getMessage())

_PROCESS = os.getpid()
ON_GPU = "gpu" in _DEVICE or "cuda" in _DEVICE

# Of the CPU backends, only TensorFlow, through oneDNN, has fast bfloat16 convolutions.
ONEDNN = (
    keras.config.backend() == "tensorflow"
    and not ON_GPU
    and os.environ.get("TF_ENABLE_ONEDNN_OPTS") != "0"
)


def keep_compiled_steps() -> None:
    """Have JAX store what it compiles, which on a GPU takes longer than a small set's training.

    Other seeds and images of one size reuse a whole step, and other sets the tuning of its kernels.
    """
    from jax.experimental.compilation_cache import compilation_cache

    if not sys.modules["jax"].config.jax_compilation_cache_dir:
        compilation_cache.set_cache_dir(str(cache_folder() / "jax"))
        compilation_cache.reset_cache()


if ON_GPU and keras.config.backend() == "jax":
    keep_compiled_steps()


def gpu_name() -> str | None:
    if not ON_GPU:
        return None
    if keras.config.backend() == "jax":
        return str(sys.modules["jax"].devices()[0].device_kind)
    if keras.config.backend() == "torch":
        return str(sys.modules["torch"].cuda.get_device_name())
    config = sys.modules["tensorflow"].config
    details = config.experimental.get_device_details(config.list_physical_devices("GPU")[0])
    return str(details.get("device_name", "GPU"))


def describe_device() -> str:
    text = f"Networks train on the {gpu_name() or 'CPU'}, with {keras.config.backend()}."
    if not ON_GPU and shutil.which("nvidia-smi"):
        text += ' It cannot use the NVIDIA card here; on Linux, pip install ".[gpu]" brings CUDA.'
    return text


def refuse_fork() -> None:
    if os.getpid() != _PROCESS:
        raise RuntimeError(
            "Keras would hang in a process that was forked after it had started. Use "
            'multiprocessing.get_context("spawn").Pool(), or joblib.'
        )
