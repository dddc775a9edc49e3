"""GF(256) as Grøstl defines it, and its subfield GF(16)."""

from collections.abc import Iterable
from functools import reduce
from itertools import accumulate
from operator import xor

POWERS = list(accumulate(range(254), lambda x, _: x ^ x << 1 ^ (x >> 7) * 0x11B, initial=1))  # of 3
LOGS = {x: exponent for exponent, x in enumerate(POWERS)}
SUBFIELD = [0, *POWERS[::17]]


def total(terms: Iterable[int]) -> int:
    """Add field elements, or bit vectors."""
    return reduce(xor, terms, 0)


def times(*factors: int) -> int:
    """Multiply."""
    return POWERS[sum(LOGS[x] for x in factors) % 255] if all(factors) else 0


def power(x: int, exponent: int) -> int:
    """Raise to a power, which may be negative. 1/0 is 0."""
    return POWERS[LOGS[x] * exponent % 255] if x else 0


def to_subfield(x: int) -> int:
    """Return the trace from GF(256) to GF(16)."""
    return x ^ power(x, 16)


def to_bit(x: int) -> int:
    """Return the trace from GF(16) to GF(2)."""
    return total(power(x, 1 << i) for i in range(4))


def sbox_linear(x: int) -> int:
    """Return the S-box's affine map without its constant."""
    return total(x * 0x101 >> 8 - i & 0xFF for i in range(5))
