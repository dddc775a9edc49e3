#include "layout/ttable-entries.inc"

#define compress_blocks compress_columns
#define permute_states permute_columns
