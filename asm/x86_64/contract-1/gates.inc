%include "bitslice/allocator.inc"
