"""From a `@triton.jit` function to scalar IR, in which a program is one thread and lanes are loops."""
