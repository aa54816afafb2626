"""PyTorch's operators. A result has its real sizes, strides and dtype; only integers are followed."""

# Importing each registers its models.
from verifier.frontend.triton.wrappers.operators import elementwise, products, reductions, selections  # noqa: F401
