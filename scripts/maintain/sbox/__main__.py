"""Print the gates of asm/x86_64/bitslice/sbox-circuit.inc, in the order of their derivation."""

from .tower import derive

for op, *signals in derive().gates:
    print(f"{op:<8}{', '.join(signals)}")
