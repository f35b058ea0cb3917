"""The compiled kernels. They trust their arguments: contiguous, finite and of matching shapes."""
