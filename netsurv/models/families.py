"""The two kinds of penalty, each prepared without outcomes and then posed for any outcome."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple, Protocol

import numpy as np

from ..solvers.compiled import Array
from ..solvers.components import Smoother, components
from ..solvers.design import Design
from ..solvers.likelihood import Survival
from ..solvers.problem import Problem, largest_gradient
from ..solvers.state import Scratch, make_penalty, new_fits, new_scratch

_STEPS = 50
_WIDE_STEP = 1e-2 ** (1 / (_STEPS - 1))
_TALL_STEP = 1e-3 ** (1 / (_STEPS - 1))  # with more patients than genes, less penalty is needed
# Multiples of the kernel's mean diagonal: from a tenth of a degree of freedom to nearly n.
_RIDGE_GRID = np.geomspace(10, 1e-5, 31)

SignLearner = Callable[[Survival, Array, Scratch], Array]


class Candidate(NamedTuple):
    """The problem at one alpha."""

    problem: Problem
    grid: Array
    fold_signs: Array
    loadings: Array | None  # from the problem's coefficients to the genes'


class Family(Protocol):
    def candidates(self, survival: Survival, training: Array, tol: float) -> list[Candidate]:
        """One for each alpha. `training` marks the patients of each inner training set."""


class SparseFamily:
    """The elastic net, with an optional network in its quadratic part."""

    def __init__(
        self,
        design: Design,
        alphas: Array,
        weights: Array | None = None,
        adjacency: Any = None,
        learn_signs: SignLearner | None = None,
    ) -> None:
        self.design, self.alphas, self.learn_signs = design, alphas, learn_signs
        self.penalty = make_penalty(len(design.values), weights, adjacency)
        positive = self.penalty.weights[self.penalty.weights > 0]
        self.typical_weight = np.median(positive) if len(positive) else 1.0

    def candidates(self, survival: Survival, training: Array, tol: float) -> list[Candidate]:
        design, genes = self.design, len(self.design.values)
        everyone = np.ones(len(survival.time), bool)
        memory = new_fits(len(training) + 1, genes), new_scratch(design, self.penalty)
        if self.learn_signs:
            signs = self.learn_signs(survival, np.vstack([everyone, training]), memory[1])
        else:
            signs = np.ones((len(training) + 1, genes), np.float32)
        penalty = self.penalty._replace(signs=signs[:1])
        scale = largest_gradient(design, survival, everyone, memory[1])
        ridge = Problem(design, survival, everyone, penalty, 0.0, 1.0, 0.0, tol, scale, *memory)
        found = []
        for alpha in self.alphas:
            problem = replace(ridge, l1_share=alpha, l2_share=1 - alpha, alpha=alpha)
            grid = self._grid(problem) if alpha else _ridge_grid(design)
            found.append(Candidate(problem, grid, signs[1:], None))
        return found

    def _grid(self, problem: Problem) -> Array:
        """Down from the first gene's entry, and further if a small weight let it in early."""
        ratio = _WIDE_STEP if len(self.design.values) >= len(problem.patients) else _TALL_STEP
        largest = problem.largest_lambda()
        typical = problem.gradient_scale / (problem.alpha * self.typical_weight)
        extra = max(round(np.log(typical / largest) / np.log(ratio)), 0)
        return largest * ratio ** np.arange(_STEPS + extra)


class RidgeFamily:
    """Quadratic penalties, solved on the patients' components."""

    def __init__(
        self,
        design: Design,
        n: int,
        alphas: Array,
        smooth: Smoother | None = None,
        precision: type = np.float64,
    ) -> None:
        self.alphas = alphas
        self.components = components(design, n, smooth, precision)
        self.penalty = make_penalty(len(self.components[0].loadings))

    def candidates(self, survival: Survival, training: Array, tol: float) -> list[Candidate]:
        penalty, size = self.penalty, len(self.penalty.weights)
        everyone = np.ones(len(survival.time), bool)
        memory = new_fits(len(training) + 1, size), new_scratch(self.components[0].design, penalty)
        signs = np.ones((len(training), size), np.float32)
        found = []
        for alpha, (design, loadings) in zip(self.alphas, self.components, strict=True):
            scale = largest_gradient(design, survival, everyone, memory[1])
            problem = Problem(
                design, survival, everyone, penalty, 0.0, 1.0, alpha, tol, scale, *memory
            )
            found.append(Candidate(problem, _ridge_grid(design), signs, loadings))
        return found


def _ridge_grid(design: Design) -> Array:
    return (design.variance.sum() or 1.0) * _RIDGE_GRID
