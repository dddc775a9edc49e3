"""Run a kernel's object code on all inputs at once. `prove` and `audit` both rest on this.

In the order for reading:

    algebra         a byte, as a function of the input
    specification   Grøstl on such bytes
    linear          pointers and counters
    words           shifts, sums and shuffles of several bytes
    machine         registers, memory and conditions, with the checks on every access
    contracts       what each entry point is given, and what it must leave
    paths           every path through a call, for any count of blocks
    image, instructions, x86, x86_vectors, aarch64, aarch64_vectors
                    the object file, and what each instruction does
"""
