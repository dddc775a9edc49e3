; Grøstl's definition as assembly-time arithmetic. Every table of every x86 kernel derives from this file.
;
; Needs     BITS, 256 or 512
; Provides  COLUMNS, ROUNDS, BLOCK, P and Q; SHIFT, MIX, ROUND_CONSTANT, COUNTER_ROW, INITIAL_VALUE and
;           INITIAL_VALUE_BYTE; SBOX_LINEAR, SBOX_OFFSET and MIXED_OFFSET; for the field, POLYNOMIAL, TWICE, TIMES,
;           OVER, INVERSE, POWER, MULTIPLY, EACH_BYTE and ROTATE_BYTES

%ifndef COMMON_GROESTL_INC
%define COMMON_GROESTL_INC

%include "../common/nasm/checks.inc"

NEEDS "BITS", 256, 512

%assign COLUMNS BITS / 32
%assign ROUNDS  BITS == 256 ? 10 : 14
%assign BLOCK   8 * COLUMNS
%assign P       0
%assign Q       1

; ShiftBytes. Q takes P's odd shifts, then its even ones.
%define P_SHIFT(=row)      (row < 7 ? row : BITS == 256 ? 7 : 11)
%define SHIFT(=perm, =row) P_SHIFT(perm == P ? row : row < 4 ? 2 * row + 1 : 2 * row - 8)

; MixBytes: new row i is the sum of MIX(k) times row i + k.
%define MIX(k) (0x75354322 >> 4 * ((k) & 7) & 15)

; AddRoundConstant. Kernels add each constant at the end of the round before, so one past the last is zero.
%define COUNTER_ROW(perm) ((perm) == P ? 0 : 7)
%define ROUND_CONSTANT(perm, round, row, column) \
    ((round) == ROUNDS ? 0 : 0xff * (perm) ^ ((row) == COUNTER_ROW(perm) ? (column) << 4 ^ (round) : 0))

; The initial value for a digest of BITS: that number, in its last two bytes.
%define INITIAL_VALUE(row, column) ((row) == 6 && (column) == COLUMNS - 1 ? BITS >> 8 : 0)

%macro INITIAL_VALUE_BYTE 1
    db INITIAL_VALUE(%1 % 8, %1 / 8)
%endmacro

; GF(2^8), on eight bytes at once.
%assign POLYNOMIAL 0x1b
%assign EACH_BYTE  0x0101010101010101
%define TWICE(x)   (((x) & 0x7f * EACH_BYTE) << 1 ^ ((x) >> 7 & EACH_BYTE) * POLYNOMIAL)
%define ROTATE_BYTES(x, n) ((x) << 8 * (n) | (x) >> (64 - 8 * (n)) % 64)

%macro MULTIPLY 2                       ; sets `product` from up to eight bytes and a factor
    %assign %%bytes  %1
    %assign %%factor %2
    %assign product  0
    %rep 8
        %if %%factor == 0
            %exitrep
        %endif
        %assign product  product ^ %%bytes * (%%factor & 1)
        %assign %%bytes  TWICE(%%bytes)
        %assign %%factor %%factor >> 1
    %endrep
%endmacro

; 3 generates the field, so its powers give products and quotients of single bytes. 1/0 is 0.
%define POWER(=n)     POWER_ %+ n
%define LOG(=x)       LOG_ %+ x
%define TIMES(=x, =y) (x && y ? POWER((LOG(x) + LOG(y)) % 255) : 0)
%define OVER(=x, =y)  (x && y ? POWER((LOG(x) + 255 - LOG(y)) % 255) : 0)
%define INVERSE(x)    OVER(1, x)
%assign LOG_0 0
%assign power 1
%assign exponent 0
%rep 255
    %assign POWER_%[exponent] power
    %assign LOG_%[power] exponent
    %assign power power ^ TWICE(power)
    %assign exponent exponent + 1
%endrep

; SubBytes is SBOX_LINEAR of the inverse, plus SBOX_OFFSET.
%assign SBOX_OFFSET 0x63
%define ROTATED(x, n)  ((x) * 0x101 >> (8 - (n)) & 0xff)
%define SBOX_LINEAR(x) ((x) ^ ROTATED(x, 1) ^ ROTATED(x, 2) ^ ROTATED(x, 3) ^ ROTATED(x, 4))

; What MixBytes makes of SBOX_OFFSET in every row: its factors add up to 3.
%assign MIXED_OFFSET SBOX_OFFSET ^ TWICE(SBOX_OFFSET)

%endif
