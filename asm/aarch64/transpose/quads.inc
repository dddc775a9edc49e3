// Between the specification's columns and rows.
//
// LD4 deals 8 columns out to four registers. We call that a quad. UZP1 and UZP2 make the rows of two quads,
// and ZIP1 and ZIP2 undo it.
//
//   register r of a quad   | column 0: row r, row r+4 | column 1: row r, row r+4 | ... | column 7 |
//
// Needs     OWN_BASIS, change_basis, TO_OWN_BASIS and TO_STANDARD_BASIS, if the S-box keeps the state in a basis
//           of its own
// Provides  load_quad, store_quad, LEFT_QUAD, RIGHT_QUAD, quads_to_rows, rows_to_quads

#ifndef TRANSPOSE_QUADS_INC
#define TRANSPOSE_QUADS_INC

#include "../isa/neon.inc"

.macro load_quad a, b, c, d, from:vararg
        ld4     {\a\().16b, \b\().16b, \c\().16b, \d\().16b}, \from
#ifdef OWN_BASIS
        change_basis TO_OWN_BASIS, \a, \b, \c, \d
#endif
.endm

.macro store_quad a, b, c, d, to:vararg
#ifdef OWN_BASIS
        change_basis TO_STANDARD_BASIS, \a, \b, \c, \d
#endif
        st4     {\a\().16b, \b\().16b, \c\().16b, \d\().16b}, \to
.endm

#define LEFT_QUAD  aux0, aux1, aux2, aux3
#define RIGHT_QUAD aux4, aux5, aux6, aux7

.macro quads_to_rows bank
    .macro unzip ROW
        v uzp1, \bank\i, aux\i, aux\i4
        v uzp2, \bank\i4, aux\i, aux\i4
    .endm
        rows    unzip, 0, 1, 2, 3
    .purgem unzip
.endm

.macro rows_to_quads bank
    .macro rezip ROW
        v zip1, aux\i, \bank\i, \bank\i4
        v zip2, aux\i4, \bank\i, \bank\i4
    .endm
        rows    rezip, 0, 1, 2, 3
    .purgem rezip
.endm

#endif
