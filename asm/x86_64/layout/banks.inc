; Two banks of registers, which all sliced layouts use. The state is in one, and the other is scratch.
;
;                 REGISTERS 8           REGISTERS 4
;   row(0..)      registers 0 to 7      registers 0 to 3
;   spare(0..)    registers 8 to 15     registers 4 to 7       and the other way round after SWAP_BANKS
;
; With four registers, each segment has a pair of rows:   | row i | row i + 4 |   for i = 0, 1, 6 and 3.
;
; Needs     REGISTERS, as in layout/width.inc
; Provides  row(i), spare(i), SWAP_BANKS; LOAD_ROW, STORE_ROW, ADD_ROW; FIRST_ROW, ROW_FROM, ROW_AT

%ifndef LAYOUT_BANKS_INC
%define LAYOUT_BANKS_INC

%include "isa/sse-avx.inc"
%include "layout/width.inc"

; A step that cannot work in place writes to the spare bank. Then the banks trade names; nothing moves.
%assign bank 0
%define row(i)   vector(bank + ((i) & REGISTERS - 1))
%define spare(i) vector(REGISTERS - bank + ((i) & REGISTERS - 1))

%macro SWAP_BANKS 0
    %assign bank REGISTERS - bank
%endmacro

; The state to and from REGISTERS vectors in memory; use with COUNT.
%macro LOAD_ROW 2
    VMOVE   row(%1), [%2 + VECTOR * %1]
%endmacro

%macro STORE_ROW 2
    VMOVE   [%2 + VECTOR * %1], row(%1)
%endmacro

%macro ADD_ROW 2
    VXOR    row(%1), row(%1), [%2 + VECTOR * %1]
%endmacro

; Which row of the state byte `at` of a register belongs to.
%define FIRST_ROW(register)  (REGISTERS == 4 && (register) == 2 ? 6 : (register))
%define ROW_FROM(first, at)  ((first) ^ (REGISTERS == 4 && (at) & 8 ? 4 : 0))
%define ROW_AT(register, at) ROW_FROM(FIRST_ROW(register), at)

%endif
