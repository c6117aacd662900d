"""Keras's Adam, with TensorFlow's one-step kernel for the FCN's large dense layer."""

import math
from typing import Any

from tsclass._keras.backend import keras

# Keras's update makes a dozen passes over a variable, which is slow once it outgrows the cache.
_MANY_WEIGHTS = 2**21


class Adam(keras.optimizers.Adam):
    """The same update as Keras's, up to rounding."""

    def add_optimizer_variables(self, variables: Any, *arguments: Any, **keywords: Any) -> Any:
        moments = super().add_optimizer_variables(variables, *arguments, **keywords)
        self.fused_moments = {
            id(variable.value): (first.value, second.value)
            for variable, first, second in zip(variables, *moments, strict=True)
            if keras.config.backend() == "tensorflow" and math.prod(variable.shape) >= _MANY_WEIGHTS
        }
        return moments

    def update_step(self, gradient: Any, variable: Any, learning_rate: Any) -> None:
        if id(variable) not in self.fused_moments:
            super().update_step(gradient, variable, learning_rate)
            return
        import tensorflow as tf

        first, second = self.fused_moments[id(variable)]
        step = tf.cast(self.iterations + 1, "float32")
        tf.raw_ops.ResourceApplyAdam(
            var=variable.handle,
            m=first.handle,
            v=second.handle,
            beta1_power=self.beta_1**step,
            beta2_power=self.beta_2**step,
            lr=learning_rate,
            beta1=self.beta_1,
            beta2=self.beta_2,
            epsilon=self.epsilon,
            grad=gradient,
        )
