; A round on four 256-bit registers. A lane holds eight columns of row i beside the same of row i + 4, and
; is named for the first of them.
;
; MixBytes is that of round-rows.inc, for the rows 0, 3, 6 and 1, which cover all eight. ShiftBytes gives
; each register both ways round, so all eight s are there, and only five z are needed.

%define b(i) vector(bank + (i) % 4)
%define s(i) vector((i) % 8 < 4 ? 4 - bank + (i) % 8 : 4 + (i) % 8)

; Who takes over whose register.
%define x1 b(6)                         ; x[i+3] becomes y[i], then b[i]
%define x3 b(0)
%define x4 b(1)
%define x6 b(3)
%define x2 ymm12
%define x5 ymm13
%define x7 ymm14
%define z0 s(1)
%define z2 s(0)                         ; s[i+6] becomes z[i]
%define z4 s(2)
%define z5 s(3)
%define z7 s(5)
%define kz0 s(4)
%define kz2 s(6)
%define kz4 s(7)
%define kz5 x2
%define kz7 x5
%define pairs_temp ymm15

%macro SUB_PAIR 1
    SUB_BYTES b(%1), %1 % 4, pairs_temp
%endmacro

%macro SHIFT_PAIR 1
    %if COLUMNS == 16 && %1 % 2         ; an odd shift trades even columns for odd ones
        vperm2i128 b(%1), b(%1), b(%1), 1
    %endif
    SHIFT_BYTES s(%1 + 4), b(%1), (%1 + 4) % 8
    SHIFT_BYTES s(%1), b(%1), %1
%endmacro

%macro PAIR_X 1
    vpxor   x%1, s(%1), s(%1 + 1)
%endmacro

%macro FINISH_PAIR 2                    ; row i, i + 4
    SECOND_STEP b(%1), z%2, kz%2, pairs_temp
    %if another_round
        SUB_PAIR %1
    %endif
%endmacro

; As in round-rows.inc, a round starts after its own S-box.
%macro PAIRS_ROUND 1                    ; whether another follows
    %assign another_round %1
    add     keys, 4 * VECTOR
    EACH SHIFT_PAIR, 0, 3, 6, 1
    EACH PAIR_X, 3, 7, 2, 6, 1, 4, 5

    vpxor   z7, s(5), x1
    vpxor   z4, s(2), x6
    vpxor   z2, s(0), x4
    vpxor   z5, s(3), x7
    vpxor   z7, z7, x7
    vpxor   z4, z4, x4
    vpxor   z2, z2, x2
    vpxor   z5, z5, x5
    vpshufd z0, z4, 0b01_00_11_10

    vpxor   b(0), x3, x6
    vpxor   b(3), x6, x1
    vpxor   b(6), x1, x4
    vpxor   b(1), x4, x7

    PREPARE kz7, z7
    PREPARE kz2, z2
    PREPARE kz5, z5
    PREPARE kz0, z0
    PREPARE_FOR_SECOND_STEP kz4, z4
    FIRST_STEP b(0), z7, kz7, pairs_temp
    FIRST_STEP b(3), z2, kz2, pairs_temp
    FIRST_STEP b(6), z5, kz5, pairs_temp
    FIRST_STEP b(1), z0, kz0, pairs_temp
    FINISH_PAIR 0, 4
    FINISH_PAIR 3, 7
    FINISH_PAIR 6, 2
    FINISH_PAIR 1, 5
%endmacro

%macro ALL_PAIRS_ROUNDS 1               ; the table
    START_ROUNDS %1
    sub     keys_end, 4 * VECTOR
    EACH SUB_PAIR, 0, 3, 6, 1
    ROUND_LOOP 16, %%rounds
    PAIRS_ROUND 1
    cmp     keys, keys_end
    jne     %%rounds
    PAIRS_ROUND 0
%endmacro

%if COLUMNS == 8
    %assign ROUND_FRAME 0
    %define ALL_ROUNDS  ALL_PAIRS_ROUNDS
%endif
