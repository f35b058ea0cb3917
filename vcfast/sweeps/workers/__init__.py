"""Where blocks of trials run: local threads or processes, any executor, or a Dask cluster."""

from vcfast.sweeps.workers.dispatch import Workers, missing
from vcfast.sweeps.workers.pools import worker_count

__all__ = ["Workers", "missing", "worker_count"]
