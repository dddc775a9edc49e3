"""Derives the S-box circuit of the bit-sliced kernels. docs/bit-slicing.md explains the steps."""
