// The three entry points of a byte-sliced kernel.
//
// LD4 deals 8 columns out to four registers, with rows r and r + 4 interleaved in register r. We call
// that a quad. UZP1 and UZP2 make the rows of two quads, and ZIP1 and ZIP2 undo it.

chain           .req x0                 // h
blocks          .req x1
count           .req x2
last            .req x3
p_state         .req x0
q_state         .req x1

.set SAVED_H, LOCALS                      // h, while a call lasts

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

// Each layout defines load_chain, store_chain, aim_at, compress_block, output_transformation
// and permute_states.
#if PAIRED
#include "paired.inc"
#else
#include "wide.inc"
#endif

.macro enter name
        function \name, SAVE_VECTORS, FRAME
        address_of layout, layout_tables
        address_of tables, kernel_tables
.endm

// Compresses `count` blocks, at least one.
.macro compress_blocks
        aim_at  blocks
1:      compress_block
        subs    count, count, 1
        b.ne    1b
.endm

        enter   GLOBAL(_compress)
        cbz     count, 2f
        load_chain
        compress_blocks
        store_chain
2:      end_function GLOBAL(_compress)

        enter   GLOBAL(_finish)
        load_chain
        cbz     count, 3f
2:      compress_blocks
3:      mov     blocks, last
        mov     count, 1
        mov     last, 0
        cbnz    blocks, 2b
        output_transformation
        end_function GLOBAL(_finish)

        enter   GLOBAL(_permute)
        permute_states
        end_function GLOBAL(_permute)
