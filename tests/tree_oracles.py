"""A forest of infinitely many trees, from every bootstrap sample and every order of columns."""

import itertools
import math
from collections import Counter
from fractions import Fraction

import numpy as np


def _purity(bag, y):
    """The bag's weight, less its weight times its Gini impurity."""
    return Fraction(sum(k * k for k in Counter(y[list(bag)]).values()), len(bag))


def _best_cut(bag, X, y, column):
    """Give the purity, the two neighbouring values and the sides of a column's first best cut."""
    cuts = []
    for low, high in itertools.pairwise(np.unique(X[list(bag), column])):
        left = tuple(row for row in bag if X[row, column] <= low)
        right = tuple(row for row in bag if X[row, column] > low)
        cuts.append((_purity(left, y) + _purity(right, y), low, high, left, right))
    return max(cuts, key=lambda cut: cut[0], default=None)


def endless_forest(X, y, asked, classes):
    n, d = X.shape
    known = {}

    def tree(bag):
        if bag not in known:
            known[bag] = grown(bag)
        return known[bag]

    def grown(bag):
        cuts = [_best_cut(bag, X, y, column) for column in range(d)]
        if len(set(y[list(bag)])) == 1 or not any(cuts):
            return np.tile(np.bincount(y[list(bag)], minlength=classes) / len(bag), (len(asked), 1))
        results = []
        for order in itertools.permutations(range(d)):
            tried = [j for j in order[: math.isqrt(d)] if cuts[j]]
            column = max(tried or [next(j for j in order if cuts[j])], key=lambda j: cuts[j][0])
            _, low, high, left, right = cuts[column]
            values = asked[:, [column]]
            goes_left = (values <= max(low, low / 2 + high / 2)) & (values < high)
            results.append(np.where(goes_left, tree(left), tree(right)))
        return np.mean(results, axis=0)

    bags = Counter(tuple(sorted(draw)) for draw in itertools.product(range(n), repeat=n))
    return sum(count * tree(bag) for bag, count in bags.items()) / n**n
