"""Where blocks of trials run: local threads or processes, any executor, or a Dask cluster."""

from vcfast.sweeps.workers.dispatch import missing, run_again, run_trials
from vcfast.sweeps.workers.pools import Pool, open_pool, worker_count
from vcfast.sweeps.workers.tasks import one_blas_thread

__all__ = [
    "Pool",
    "missing",
    "one_blas_thread",
    "open_pool",
    "run_again",
    "run_trials",
    "worker_count",
]
