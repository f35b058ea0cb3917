"""Time and peak memory of each kernel."""

import vcfast

from . import workloads


class Features(workloads._Measured):
    params = (("polynomial", "imq"), (1216, 100_000))
    param_names = ("basis", "rows")

    def setup(self, basis, rows):
        X, centres = workloads.normal(rows, 4), workloads.normal(125, 4)
        if basis == "imq":
            self.run = lambda: vcfast.imq_features(X, centres)
        else:
            self.run = lambda: vcfast.polynomial_features(X, 5)


class Trainers(workloads._Measured):
    params = (("perceptron", "svm", "least_squares"), (1000, 10_000), (2, 50))
    param_names = ("trainer", "rows", "inputs")

    def setup(self, trainer, rows, inputs):
        X, y = workloads.separable(rows, inputs)
        self.run = lambda: getattr(vcfast, f"train_{trainer}")(X, y)


class Area(workloads._Measured):
    params = (100_000, 1_000_000)
    param_names = ("lines",)

    def setup(self, lines):
        weights = workloads.normal(lines, 3)
        self.run = lambda: vcfast.error_area(weights)


class Volume(workloads._Measured):
    params = (5, 8, 12)
    param_names = ("d",)

    def setup(self, d):
        planes = workloads.normal(11, d + 1)
        planes[:, 0] = -planes[:, 1:].sum(axis=1) / 2
        self.run = lambda: vcfast.error_volume(planes[1:], planes[0])
