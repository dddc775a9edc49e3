#include "round/ttable.inc"
#include "layout/ttable-entries.inc"

#define define_rounds define_column_rounds
#define owner_of      owner_of_column
#define compress_blocks compress_columns
#define permute_states permute_columns
