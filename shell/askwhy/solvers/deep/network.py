"""Training a PyTorch net from a seed, and running one from its weights."""

from __future__ import annotations

import threading
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import numpy as np

from askwhy.plugin import Context, from_extra
from askwhy.plugin.algorithms.columns import Dataset
from askwhy.plugin.algorithms.grids import Array
from askwhy.solvers.learners.learner import Learner, seed_of

Tensor = Any

_BATCH = 32
_LEAST_STEPS = 10
_RATE = 0.01

_RANDOMNESS = threading.RLock()
"""PyTorch has one generator for the whole process."""


class Network(Learner):
    places = 4
    batch = 256

    @classmethod
    def inputs_for(cls, data: Dataset, settings: dict[str, Any]) -> Any:
        inputs = super().inputs_for(data, settings)
        if not settings["scaled"]:
            inputs.mean, inputs.spread = np.zeros_like(inputs.mean), np.ones_like(inputs.spread)
        return inputs

    @cached_property
    def torch(self) -> Any:
        return from_extra("torch", "deep", self.title)

    @abstractmethod
    def layers(self, nn: Any) -> Any:
        """A module with all the weights, untrained."""

    @abstractmethod
    def forward(self, net: Any, cases: Array) -> Tensor: ...

    def loss(self, net: Any, cases: Array, answers: Array) -> Tensor:
        outputs, functional = self.forward(net, cases), self.torch.nn.functional
        if self.classes:
            return functional.cross_entropy(outputs, self.torch.as_tensor(answers))
        return functional.mse_loss(outputs[:, 0], self.tensor(answers))

    def tensor(self, numbers: Array) -> Tensor:
        return self.torch.from_numpy(numbers.astype(np.float32))

    @contextmanager
    def _seeded(self, seed: int) -> Iterator[None]:
        with _RANDOMNESS, self.torch.random.fork_rng(devices=[]):
            self.torch.default_generator.manual_seed(seed)
            yield

    def fit(self, context: Context, cases: Array, answers: Array, names: Array) -> dict[str, Array]:
        torch, epochs = self.torch, self.settings["epochs"]
        random, steps = np.random.default_rng(seed_of(context)), max(-(-len(cases) // _BATCH), _LEAST_STEPS)
        with self._seeded(seed_of(context)), torch.enable_grad():
            net = self.layers(torch.nn)
            optimiser = torch.optim.Adam(net.parameters(), _RATE)
            slowing = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, epochs * steps)
            for epoch in range(epochs):
                for rows in np.resize(random.permutation(len(cases)), (steps, min(_BATCH, len(cases)))):
                    context.check(f"training epoch {epoch + 1} of {epochs}")
                    optimiser.zero_grad()
                    self.loss(net, cases[rows], answers[rows]).backward()
                    torch.nn.utils.clip_grad_norm_(net.parameters(), 1)
                    optimiser.step()
                    slowing.step()
        return {name: weights.numpy() for name, weights in net.state_dict().items()}

    @cached_property
    def net(self) -> Any:
        with self._seeded(0):
            net = self.layers(self.torch.nn)
        net.load_state_dict({name: self.tensor(self.arrays[name]) for name in net.state_dict()})
        return net.eval().requires_grad_(False)

    def scores(self, cases: Array) -> Array:
        outputs = self.forward(self.net, cases).double()
        return np.asarray((outputs.softmax(1) if self.classes else outputs).numpy())
