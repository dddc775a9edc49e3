"""What the tests of the prover share."""

import gc

import pytest

from groestl_lab.proof.algebra import ATOMS, Sum


@pytest.fixture(autouse=True, scope="module")
def without_collector():
    """As in the command: it would only go through the prover's caches again and again."""
    gc.disable()
    yield
    gc.freeze()
    gc.enable()


def value_of(byte, inputs):
    """Return a byte's known bits for one input, which is a dict by the variables' labels."""
    if not isinstance(byte, Sum):
        return byte
    value = byte.constant
    for atom, table in zip(byte.atoms, byte.tables, strict=True):
        if ATOMS[atom] not in inputs:  # a named sum
            inputs[ATOMS[atom]] = value_of(ATOMS[atom], inputs)
        value ^= table[inputs[ATOMS[atom]]]
    return value
