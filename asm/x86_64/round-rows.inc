; A round on eight registers, one for each row, with the 48-XOR MixBytes. For rows s after the S-box:
;
;   x[i] = s[i] + s[i+1]
;   y[i] = x[i+3] + x[i+6]
;   z[i] = x[i] + x[i+2] + s[i+6]
;   b[i] = 4 y[i] + 2 z[i+7] + z[i+4]
;
; z replaces s, while x turns into y and then b in the other bank. Going through the rows in steps of 3
; uses up one x and one z at a time. That fills all 16 registers, so the z that are needed last wait in
; memory and lend their registers to the doublings.

%define x(i) spare((i) - 3)
%define z(i) row((i) + 6)

%assign ROUND_FRAME 4 * VECTOR
%define parked(n)   [rsp + VECTOR * (n)]
%define temp        z(3)
%define k(i)        z((i) % 2 ? 1 : 6) ; two are in use at a time

%macro SUB_ROW 1
    SUB_BYTES row(%1), %1, spare(%1)
%endmacro

%macro SHIFT_ROW 1
    SHIFT_BYTES row(%1), row(%1), %1
%endmacro

%macro MAKE_X 1
    VXOR    x(%1), row(%1), row(%1 + 1)
%endmacro

%macro MAKE_Z 1
    VXOR    z(%1), z(%1), x(%1)
    VXOR    z(%1), z(%1), x(%1 + 2)
%endmacro

%macro MAKE_B 4                         ; row i, x[i+6], z[i+7], z[i+4]
    VXOR    x(%1 + 3), x(%1 + 3), %2
    PREPARE k(%1 + 7), %3
    FIRST_STEP  x(%1 + 3), %3, k(%1 + 7), temp
    SECOND_STEP x(%1 + 3), %4, k(%1 + 4), temp
    %if another_round
        SUB_BYTES x(%1 + 3), %1, temp
    %endif
%endmacro

; Each row goes into the next round's S-box as soon as it is mixed, so a round starts after its own S-box.
%macro ROWS_ROUND 1                     ; whether another follows
    %assign another_round %1
    add     keys, STATE
    EACH SHIFT_ROW, 0, 3, 6, 1, 4, 7, 2, 5
    EACH MAKE_X, 0, 3, 6, 7, 1, 2, 4, 5
    VMOVE   parked(3), x(3)
    EACH MAKE_Z, 1, 6, 7, 4, 3
    VMOVE   parked(0), z(3)
    VMOVE   parked(1), z(6)
    VMOVE   parked(2), z(1)
    EACH MAKE_Z, 2, 5, 0

    PREPARE_FOR_SECOND_STEP k(4), z(4)
    MAKE_B 0, x(6), z(7), z(4)
    MAKE_B 3, x(1), z(2), z(7)
    MAKE_B 6, x(4), z(5), z(2)
    MAKE_B 1, x(7), z(0), z(5)
    VMOVE   z(7), parked(0)             ; z[3], z[6] and z[1] come back into registers that are done
    VMOVE   z(2), parked(1)
    VMOVE   z(5), parked(2)
    MAKE_B 4, x(2), z(7), z(0)
    MAKE_B 7, x(5), z(2), z(7)
    MAKE_B 2, x(0), z(5), z(2)
    MAKE_B 5, parked(3), z(4), z(5)
    SWAP_BANKS
%endmacro

%macro ALL_ROUNDS 1                     ; the table
    START_ROUNDS %1
    sub     keys_end, STATE
    EACH SUB_ROW, 0, 3, 6, 1, 4, 7, 2, 5
    ROUND_LOOP 2 * VECTOR, %%rounds     ; the banks are back in their places after two
    ROWS_ROUND 1
    cmp     keys, keys_end
    je      %%last
    ROWS_ROUND 1
    jmp     %%rounds
    TARGET %%last
    SWAP_BANKS
    ROWS_ROUND 0
%endmacro
