%include "round/shifts-and-keys.inc"
