%include "bitslice/sbox-circuit.inc"

%define SUB_BYTES SBOX_CIRCUIT
