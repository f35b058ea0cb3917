"""Loops that someone would write for logistic regression and the SVM, each at its best settings."""

import numba
import numpy as np


def fit_and_predict(model, X, y, rows, test_rows, sizes):
    """Fit one model to each prefix in turn, so that a warm start can work."""
    X_train, y_train, X_test, y_test = X[rows], y[rows], X[test_rows], y[test_rows]
    errors, classes = [], 0
    for n in sizes:
        if getattr(model, "warm_start", False) and classes < (classes := len(set(y_train[:n]))):
            vars(model).pop("coef_", None)  # weights for fewer classes are no start
        errors.append(np.mean(model.fit(X_train[:n], y_train[:n]).predict(X_test) != y_test))
    return errors


@numba.njit(fastmath=True)
def warm_newton(A, y, rows, test_rows, sizes):
    """Newton's method with BLAS products, from the last size's weights, to a gradient of 1e-8 n."""
    A_train, y_train, A_test, y_test = A[rows], y[rows], A[test_rows], y[test_rows]
    w, errors = np.zeros(A.shape[1]), np.empty(len(sizes))
    ridge = np.ones(len(w))
    ridge[0] = 0
    for s, n in enumerate(sizes):
        part, previous, step = A_train[:n], np.inf, np.zeros(len(w))
        for _ in range(200):
            p = 1 / (1 + np.exp(-(part @ w)))
            gradient = (p - y_train[:n]) @ part + ridge * w
            length = gradient @ gradient
            if np.abs(gradient).max() <= 1e-8 * n:
                break
            if length > previous:
                step /= 2
                w += step
                continue
            scaled = part * np.sqrt(p * (1 - p)).reshape(-1, 1)
            step, previous = np.linalg.solve(scaled.T @ scaled + np.diag(ridge), gradient), length
            w -= step
        errors[s] = np.mean((A_test @ w >= 0) != y_test)
    return errors
