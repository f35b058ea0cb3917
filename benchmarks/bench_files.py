"""Time and peak memory of reading a large table, beside pandas."""

from functools import partial

import pandas as pd

import vcfast

from . import workloads


class MillionRows(workloads._Measured):
    params = (workloads.CSV_DIGITS, ("vcfast", "pandas"))
    param_names = ("digits", "reader")
    timeout = 300

    def setup_cache(self):
        """Write the files in another process, whose memory does not count."""
        for digits in workloads.CSV_DIGITS:
            workloads.write_csv(f"{digits}.csv", 10**6, digits)

    def setup(self, digits, reader):
        read = partial(vcfast.read_table, label="y") if reader == "vcfast" else pd.read_csv
        self.run = partial(read, f"{digits}.csv")
