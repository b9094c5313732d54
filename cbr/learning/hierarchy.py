"""Parameters on the nodes of trees, fitted by Adam."""

import numpy as np

from . import arithmetic
from .arithmetic import Array


class Hierarchy:
    """A node's parameters are its difference from its parent, so the L2 penalty shrinks it toward its ancestors."""

    def __init__(self, parents: Array, width: int) -> None:
        self.parents = parents.astype(np.int64)
        self.state = np.zeros((3, len(parents), width), np.float32)  # the parameters, and Adam's two moments

    def add_nodes(self, parents: Array) -> None:
        """Each starts equal to its parent, with its parent's second moment, so that its first steps are no larger."""
        added = np.zeros((3, len(parents), self.state.shape[2]), np.float32)
        added[2] = self.state[2, parents]
        self.parents, self.state = np.append(self.parents, parents), np.concatenate([self.state, added], axis=1)

    def reorder(self, order: Array) -> None:
        """`order` lists the nodes as they are to stand, with each parent still before its children."""
        parents = self.parents[order]
        self.parents, self.state = np.where(parents < 0, -1, order.argsort()[parents]), self.state.take(order, axis=1)

    def table(self) -> Array:
        """By node: its own parameters plus its ancestors'."""
        table = np.zeros_like(self.state[0])
        arithmetic.sum_down(self.parents, self.state[0], table)
        return table

    def step(self, table_gradient: Array, rate: Array | float, penalty: Array | float, age: int) -> None:
        """The learning rate and the penalty may be by node. A root has no penalty."""
        arithmetic.sum_up(self.parents, table_gradient)
        rates, penalties = rate * np.ones(len(self.parents)), penalty * (self.parents >= 0)
        arithmetic.adam_step(self.state[0], table_gradient, self.state[1:], rates, penalties, 1.0, age)
