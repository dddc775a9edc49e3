%include "round/ttable-mmx.inc"
