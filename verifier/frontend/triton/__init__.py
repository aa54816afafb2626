"""The front end for Triton kernels and their Python wrappers.

A child process imports the source. `wrappers` runs the entry on symbolic sizes, and `kernels` runs Triton's
own code generator on each launch. Both write LLVM IR, from which `program` makes what the engine runs.
Only the child imports those two packages, and with them torch and triton.
"""
