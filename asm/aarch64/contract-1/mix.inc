#include "round/mix48.inc"

#define sum_pair       make_x
#define start_base     start_z
#define finish_base    finish_z
#define add_inner_base add_inner_z
#define add_outer_base add_outer_z

        name_bank shifted, 8, 9, 10, 11, 12, 13, 14, 15
        name_bank base, 14, 15, 8, 9, 10, 11, 12, 13
        name_bank pair, 5, 6, 7, 24, 1, 2, 3, 4

.macro sum_four ROW
        rows    make_y, \i3
.endm
