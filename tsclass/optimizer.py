"""Keras's Adam, with TensorFlow's one-step kernel for the FCN's large dense layer."""

import math
from typing import Any

from tsclass.backend import keras

# Keras's update makes a dozen passes over a variable, which is slow once it outgrows the cache.
_MANY_WEIGHTS = 2**21


class Adam(keras.optimizers.Adam):
    """The same update as Keras's, up to rounding."""

    def update_step(self, gradient: Any, variable: Any, learning_rate: Any) -> None:
        if keras.config.backend() != "tensorflow" or math.prod(variable.shape) < _MANY_WEIGHTS:
            super().update_step(gradient, variable, learning_rate)
            return
        import tensorflow as tf

        index, step = self._get_variable_index(variable), tf.cast(self.iterations + 1, "float32")
        tf.raw_ops.ResourceApplyAdam(
            var=variable.handle,
            m=self._momentums[index].handle,
            v=self._velocities[index].handle,
            beta1_power=self.beta_1**step,
            beta2_power=self.beta_2**step,
            lr=learning_rate,
            beta1=self.beta_1,
            beta2=self.beta_2,
            epsilon=self.epsilon,
            grad=gradient,
        )
