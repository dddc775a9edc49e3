%include "round/gfni-mix-8reg.inc"
