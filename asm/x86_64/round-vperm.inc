; A round on eight rows with nothing but SSSE3, after Hamburg's vector-permute AES.
;
; The state stays encoded as k + i t, where k (the low nibble) and i are in the subfield GF(16), and t is
; a root of t^2 + a t + a. With j = i + k, five 16-entry lookups give
;
;   io = 1 / (1/i + a/k) + j        jo = 1 / (1/j + a/k) + i
;
; and the inverse is linear in 1/io and 1/jo. So two more lookups give any multiple of the S-box's linear
; part, encoded again. The table for 1/0 has its top bit set, which PSHUFB's next lookup turns into 0.
;
; With S, 2S and 4S to hand, MixBytes takes 48 XORs and no doubling:
;
;   u[i] = S[i+4] + 2S[i+7]
;   g[i] = 4S[i+3] + 4S[i+6] + u[i] + u[i+2]
;   b[i] = g[i] + g[i+1] + u[i+6]

%define LANDING(at) (at)

%assign UNROLL      2                   ; the banks are back in their places after two rounds
%assign ROUND_FRAME 10 * VECTOR
%define u(i)        [rsp + VECTOR * ((i) & 7)]
%define first_2s    [rsp + VECTOR * 8]
%define first_4s    [rsp + VECTOR * 9]
%define g(i)        row((i) + 3)

%define high       spare(0)
%define a_over_k   spare(1)
%define sum        spare(2)
%define io         spare(3)
%define jo         spare(4)
%define term       spare(5)
%define previous_s spare(6)
%define nibbles    spare(7)

%macro LOOK_UP 3                        ; result, table, indices
    movaps  %1, [%2]
    pshufb  %1, %3
%endmacro

%macro SPLIT_NIBBLES 2                  ; leaves the low ones, and puts the others in `high`
    movaps  high, %1
    psrlw   high, 4
    pand    %1, %2
    pand    high, %2
%endmacro

%macro HALF_INVERSE 3                   ; result = 1 / (1/%2 + a/k) + %3
    LOOK_UP sum, reciprocals, %2
    pxor    sum, a_over_k
    LOOK_UP %1, reciprocals, sum
    pxor    %1, %3
%endmacro

%macro SBOX_TIMES 2                     ; result, factor
    LOOK_UP %1, sbox_times_%2, io
    LOOK_UP term, sbox_times_%2 + 16, jo
    pxor    %1, term
%endmacro

; Rows come in steps of 3, so that each meets the one before it in u and in g.
%macro SUB_SHIFT_ROW 1
    pshufb  row(%1), [schedule + SHIFTS + VECTOR * %1]
    SPLIT_NIBBLES row(%1), nibbles
    LOOK_UP a_over_k, a_over, row(%1)
    pxor    row(%1), high
    HALF_INVERSE io, high, row(%1)
    HALF_INVERSE jo, row(%1), high

    SBOX_TIMES sum, 2
    SBOX_TIMES row(%1), 4
    %if %1 == 0
        movaps  first_2s, sum
        movaps  first_4s, row(%1)
    %else
        MEET %1, sum, row(%1)
    %endif
    SBOX_TIMES previous_s, 1
%endmacro

%macro MEET 3                           ; row, its 2S, its 4S
    pxor    previous_s, %2
    movaps  u(%1 - 7), previous_s
    pxor    g(%1 - 6), %3
%endmacro

%macro FINISH_G 1
    pxor    g(%1), u(%1)
    pxor    g(%1), u(%1 + 2)
%endmacro

%macro MAKE_B 1
    movaps  spare(%1), [keys + VECTOR * %1]
    pxor    spare(%1), u(%1 + 6)
    pxor    spare(%1), g(%1)
    pxor    spare(%1), g(%1 + 1)
%endmacro

%macro ROUND 0
    movaps  nibbles, [low_nibbles]
    EACH SUB_SHIFT_ROW, 0, 3, 6, 1, 4, 7, 2, 5
    MEET 0, first_2s, first_4s
    EACH FINISH_G, 0, 2, 3, 5, 4, 6, 7, 1
    EACH MAKE_B, 3, 4, 6, 2, 5, 7, 0, 1
    SWAP_BANKS
%endmacro

%macro CHANGE_BASIS 2                   ; row, table
    SPLIT_NIBBLES row(%1), [low_nibbles]
    LOOK_UP term, %2, row(%1)
    LOOK_UP row(%1), %2 + 16, high
    pxor    row(%1), term
%endmacro

%macro ENCODE_ROW 1
    CHANGE_BASIS %1, encoding
%endmacro

%macro DECODE_ROW 1
    CHANGE_BASIS %1, decoding
%endmacro

; The tables. All arithmetic is in Grøstl's own field, where GF(16) is the powers of 3^17.

%define NIBBLE(n)   (((n) & 1) ^ ((n) >> 1 & 1) * POWER(17) ^ ((n) >> 2 & 1) * POWER(34) ^ ((n) >> 3) * POWER(51))

; t's trace, t + t^16, must equal its norm, t^17. Both are a.
%assign exponent 1
%rep 254
    %if (POWER(exponent) ^ POWER(16 * exponent % 255)) == POWER(17 * exponent % 255)
        %assign T POWER(exponent)
        %assign A POWER(17 * exponent % 255)
        %exitrep
    %endif
    %assign exponent exponent + 1
%endrep

%define ENCODED(=x) ENCODED_ %+ x
%define DECODED(=x) DECODED_ %+ x
%macro DEFINE_CODE 1
    %assign %%i NIBBLE(%1 >> 4)
    %assign DECODED_%1 NIBBLE(%1 & 15) ^ TIMES(%%i, T)
    %assign ENCODED_%[DECODED_%1] %1
%endmacro
COUNT DEFINE_CODE, 256

%macro QUOTIENT 2                       ; nibble, numerator
    %if %1
        db ENCODED(OVER(%2, DECODED(%1)))
    %else
        db 0x80
    %endif
%endmacro

; The inverse is (1 + t/a + t/a^2) / io + (t/a^2) / jo.
%assign JO_WEIGHT OVER(T, TIMES(A, A))
%assign IO_WEIGHT 1 ^ OVER(T, A) ^ JO_WEIGHT

%macro SBOX_PART 3                      ; nibble, its weight, factor
    %if %1
        %assign %%part OVER(%2, DECODED(%1))
        %assign %%part SBOX_LINEAR(%%part)
        db ENCODED(TIMES(%%part, %3))
    %else
        db 0
    %endif
%endmacro

%macro SBOX_TABLES 1
sbox_times_%1:
    COUNT SBOX_PART, 16, IO_WEIGHT, %1
    COUNT SBOX_PART, 16, JO_WEIGHT, %1
%endmacro

%macro BASIS_ENTRY 2                    ; 16 entries for the low nibble, then 16 for the high one
    db %2(%1 < 16 ? %1 : (%1 - 16) << 4)
%endmacro

RODATA
low_nibbles: times 16 db 15
reciprocals: COUNT QUOTIENT, 16, 1
a_over:      COUNT QUOTIENT, 16, A
encoding:    COUNT BASIS_ENTRY, 32, ENCODED
decoding:    COUNT BASIS_ENTRY, 32, DECODED
EACH SBOX_TABLES, 1, 2, 4

%macro CONSTANT_QWORD 4-5 0             ; permutation, round, row, first column, addend
    %assign %%column %4
    %rep 8
        db ENCODED(ROUND_CONSTANT(%1, %2, %3, %%column) ^ %5)
        %assign %%column %%column + 1
    %endrep
%endmacro

%macro KEY_QWORD 4                      ; the lookups leave out the S-box's offset
    CONSTANT_QWORD %1, %2, %3, %4, MIXED_OFFSET
%endmacro
