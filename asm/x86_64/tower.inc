; The tables of round-vperm.inc. All arithmetic is in Grøstl's own field, where GF(16) is the powers of 3^17.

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
a_quotients: COUNT QUOTIENT, 16, A
encoding:    COUNT BASIS_ENTRY, 32, ENCODED
decoding:    COUNT BASIS_ENTRY, 32, DECODED
EACH SBOX_TABLES, 1, 2, 4

; The key is added after MixBytes, with the S-box's offset, which the lookups leave out.
%define KEY(perm, round, row, column) ENCODED(ROUND_CONSTANT(perm, round, row, column) ^ MIXED_OFFSET)
%define KEY_SOURCE(at) (at)
%define LANDING(at)    (at)
