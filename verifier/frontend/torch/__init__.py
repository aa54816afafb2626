"""Entries that take PyTorch tensors.

`spec.tensor_lowering` restates `[tensors]` as ordinary buffers, assumptions and instances.
`adapter` writes the C++ function that builds tensors over those buffers and calls the user's entry.
`include/guardproof/torch` stands in for PyTorch's headers. The engine does not know what a tensor is.
"""
