"""Twice the S-box, without its constant, as a circuit over GF(16).

A byte is x = a U + b V, with a and b in GF(16). Its norm N = x^17 is in GF(16) too, and

    1/x = (a / N) U^16 + (b / N) V^16        N = C a b + U^17 a^2 + V^17 b^2

So the circuit has three products in GF(16) and one inverse there. Everything else is linear.
"""

from itertools import combinations, product
from random import Random

from .field import POWERS, SUBFIELD, power, sbox_linear, times, to_bit, to_subfield, total
from .gates import Circuit, gather, spread

# a and b are the traces of ALPHA x and BETA x. Any independent pair works; few give XOR programs as short.
ALPHA, BETA = POWERS[32], POWERS[143]

# Karatsuba's method, twice, multiplies with nine ANDs. Each takes one bit of both factors: the trace of TAP times it.
TAPS = [POWERS[(51 * i + 85 * j) % 255] for i in range(3) for j in range(3)]

# The inverter takes n = N / C by its bits in NORM_BASIS, and gives the nine taps of SCALE / n.
# Signals 0 to 3 are those bits, and each gate makes the next signal: "3&1" is signal 4. The gates are given,
# not derived; their truth tables show which of them are the taps.
NORM_BASIS = [POWERS[exponent] for exponent in (153, 238, 204, 34)]
SCALE = POWERS[102]
INVERTER = "3&1 3&0 4^5 2&0 7|1 6^8 2&1 10<0 11|6 9^12 5<2 10^4 14|15 13^16 7|3 18^15 19^16 20^9 19^12"
OPS = {"^": "SUM", "&": "BOTH", "|": "EITHER", "<": "NOT_AND"}

INPUTS = [f"in{i}" for i in range(8)]
OUTPUTS = [f"out{i}" for i in range(8)]

_DETERMINANT = to_subfield(times(ALPHA, power(BETA, 16)))
U, V = (times(power(x, 16), power(_DETERMINANT, -1)) for x in (BETA, ALPHA))
C = to_subfield(times(U, power(V, 16)))


def taps(x: int) -> list[int]:
    """Return the nine bits by which an element of GF(16) enters a product."""
    return [to_bit(times(tap, x)) for tap in TAPS]


def _weights() -> list[int]:
    """Return what each AND adds to the product. The three lines of taps share their weights' pattern."""
    samples = [(taps(x), taps(y), times(x, y)) for x, y in product(SUBFIELD[1:5], repeat=2)]
    for first in product(SUBFIELD, repeat=3):
        weights = [times(first[i], POWERS[85 * j]) for i in range(3) for j in range(3)]
        if all(total(w * p * q for w, p, q in zip(weights, a, b, strict=True)) == ab for a, b, ab in samples):
            return weights
    raise ValueError("the taps do not make a product")


WEIGHTS = _weights()
NORM_BITS = {total(x for i, x in enumerate(NORM_BASIS) if bits >> i & 1): bits for bits in range(16)}


def _square_terms(factor: int, random: Random) -> tuple[set[int], list[tuple[int, int]]]:
    """Write factor * x^2 as a sum of taps of x with weights.

    Return the taps that have their own AND's weight, which are free, and the fewest others, as (tap, weight).
    """
    basis = SUBFIELD[1:5]
    images = {(i, w): total(taps(x)[i] * w << 8 * k for k, x in enumerate(basis)) for i in range(9) for w in WEIGHTS}
    wanted = total(times(factor, x, x) << 8 * k for k, x in enumerate(basis))
    subsets = [set(subset) for size in range(10) for subset in combinations(range(9), size)]
    free = {total(images[i, WEIGHTS[i]] for i in subset): subset for subset in subsets}
    for size in range(3):
        rests = {extra: wanted ^ total(images[term] for term in extra) for extra in combinations(images, size)}
        if found := [(free[rest], list(extra)) for extra, rest in rests.items() if rest in free]:
            return random.choice(found)
    raise ValueError("the square needs more than two XORs")


def _norm(circuit: Circuit, a: list[str], b: list[str], random: Random) -> list[str]:
    """Append n. Since a b + a is NOT_AND and a b + a + b is OR, the gates of the product add most of the squares."""
    (with_a, more_a), (with_b, more_b) = (_square_terms(times(power(x, 17), power(C, -1)), random) for x in (U, V))
    weights = {}
    for i, weight in enumerate(WEIGHTS):
        op = ("BOTH", "NOT_AND", "EITHER")[(i in with_a) + (i in with_b)]
        left, right = (a[i], b[i]) if i in with_b else (b[i], a[i])
        weights[circuit.add(op, f"ab{i}", left, right)] = NORM_BITS[weight]
    for factor, more in ((a, more_a), (b, more_b)):
        for i, weight in more:
            weights[factor[i]] = weights.get(factor[i], 0) ^ NORM_BITS[weight]
    bits = [f"n{i}" for i in range(4)]
    gather(circuit, weights, bits, "m#", random)
    return bits


def _invert(circuit: Circuit, norm: list[str]) -> list[str]:
    """Append the inverter, and find its outputs by their truth tables."""
    wanted = [total(taps(times(SCALE, power(n, -1)))[i] << bits for n, bits in NORM_BITS.items()) for i in range(9)]
    names = {table: f"e{i}" for i, table in enumerate(wanted)}
    signals, tables = list(norm), [0xAAAA, 0xCCCC, 0xF0F0, 0xFF00]
    for gate in INVERTER.split():
        symbol = gate.strip("0123456789")
        left, right = map(int, gate.split(symbol))
        x, y = tables[left], tables[right]
        tables.append({"^": x ^ y, "&": x & y, "|": x | y, "<": ~x & y}[symbol])
        signals.append(circuit.add(OPS[symbol], names.get(tables[-1], "i#"), signals[left], signals[right]))
    return [signals[tables.index(table)] for table in wanted]


def derive(seed: int = 1) -> Circuit:
    """Return a circuit from INPUTS to OUTPUTS, lowest bit first. The default seed gives the kernels' gates."""
    random = Random(seed)
    circuit = Circuit()
    forms = {
        f"{name}{i}": total(taps(to_subfield(times(factor, 1 << bit)))[i] << bit for bit in range(8))
        for name, factor in (("a", ALPHA), ("b", BETA))
        for i in range(9)
    }
    factors = spread(circuit, INPUTS, forms, "t#", random)
    a, b = factors[:9], factors[9:]
    inverse = _invert(circuit, _norm(circuit, a, b, random))
    weights = {}
    for name, factor, unit in (("ae", a, U), ("be", b, V)):
        for i, weight in enumerate(WEIGHTS):
            share = times(weight, power(unit, 16), power(times(SCALE, C), -1))
            weights[circuit.add("BOTH", f"{name}{i}", inverse[i], factor[i])] = times(2, sbox_linear(share))
    gather(circuit, weights, OUTPUTS, "o#", random)
    return circuit
