; The first three steps of a round in two instructions, and MixBytes' doublings to go with them.
;
; AESENCLAST is SubBytes, a fixed shuffle and a XOR. One PSHUFB before it undoes that shuffle and does
; ShiftBytes. The XOR adds the *next* round's constant, pulled back through MixBytes, so it comes free.
;
; The kernel defines DOUBLING (see below), and SPLIT_AES if its CPUs have no 256-bit AES.

%define LANDING(at) (13 * (at) % 16)    ; AES's ShiftRows

%macro SUB_SHIFT 3-4                    ; register number, result, source, scratch for SPLIT_AES
    V pshufb, %2, %3, [schedule + SHIFTS + VECTOR * (%1)]
    %ifdef SPLIT_AES
        vextracti128 low_lane(%4), %2, 1
        vaesenclast  low_lane(%2), low_lane(%2), [keys + VECTOR * (%1)]
        vaesenclast  low_lane(%4), low_lane(%4), [keys + VECTOR * (%1) + 16]
        vinserti128  %2, %2, low_lane(%4), 1
    %else
        V aesenclast, %2, %2, [keys + VECTOR * (%1)]
    %endif
%endmacro

; MixBytes ends with b = 4y + 2z' + z, once for each register. These run in an order where each z' is the
; next z. COMBINE y, z', z leaves b in y, and START_COMBINING takes the first z. They own the registers
; scratch0 to scratch2. Each b is off by DOUBLING_ERROR, which the keys cancel.

%ifidn DOUBLING, shuffle                ; eight operations, all of them cheap on every CPU

    %assign DOUBLING_ERROR POLYNOMIAL ^ TWICE(POLYNOMIAL)

    %macro START_COMBINING 1
        VMOVE   scratch1, [polynomial]
    %endmacro

    %macro DOUBLE_AND_ADD 2             ; the shuffle gives the polynomial where the top bit is *clear*
        V pshufb, scratch0, scratch1, %1
        V paddb, %1, %1, %1
        VXOR    %1, %1, %2
        VXOR    %1, %1, scratch0
    %endmacro

    %macro COMBINE 3
        DOUBLE_AND_ADD %1, %2
        DOUBLE_AND_ADD %1, %3
    %endmacro

%elifidn DOUBLING, blend                ; seven operations and a shorter chain, where VPBLENDVB is one

    %assign DOUBLING_ERROR 0

    %macro START_COMBINING 1
        %xdefine reduced      scratch1  ; z plus the polynomial: each serves two doublings
        %xdefine next_reduced scratch2
        vpxor   reduced, %1, [polynomial]
    %endmacro

    %macro DOUBLE_AND_ADD 3             ; the top bit picks the addend with or without the polynomial
        vpblendvb scratch0, %2, %3, %1
        vpaddb  %1, %1, %1
        vpxor   %1, %1, scratch0
    %endmacro

    %macro COMBINE 3
        vpxor   next_reduced, %2, [polynomial]
        DOUBLE_AND_ADD %1, %2, next_reduced
        DOUBLE_AND_ADD %1, %3, reduced
        %xdefine %%free       reduced
        %xdefine reduced      next_reduced
        %xdefine next_reduced %%free
    %endmacro

%elifidn DOUBLING, gfni                 ; four operations

    %assign DOUBLING_ERROR 0

    %macro START_COMBINING 1
        vmovdqu scratch1, [twos]
        vmovdqu scratch2, [fours]
    %endmacro

    %macro COMBINE 3
        vgf2p8mulb %1, %1, scratch2
        vgf2p8mulb scratch0, %2, scratch1
        vpxor   %1, %1, %3
        vpxor   %1, %1, scratch0
    %endmacro

%endif

RODATA
%ifidn DOUBLING, gfni
twos:       times VECTOR db 2
fours:      times VECTOR db 4
%else
polynomial: times VECTOR db POLYNOMIAL
%endif

; The inverse of MixBytes is circulant too. Squaring a circulant three times leaves only the eighth power
; of the sum of its factors, so the inverse is MixBytes to the seventh, divided by 3^8.
%assign unmix POWER(255 - 8)
%rep 7
    %assign sum 0
    %assign k 0
    %rep 8
        MULTIPLY ROTATE_BYTES(unmix, k), MIX(k)
        %assign sum sum ^ product
        %assign k k + 1
    %endrep
    %assign unmix sum
%endrep
%define UNMIX(k) (unmix >> 8 * ((k) & 7) & 0xff)

%macro CONSTANT_QWORD 4                 ; permutation, round, row, first column
    ROW_CONSTANT %1, %2, %3, %4
    dq constant
%endmacro

; A round constant is a part that all rows have, which unmixing divides by 3, and a rest in one row.
%macro KEY_QWORD 4
    ROW_CONSTANT %1, %2, 1, %4
    %assign %%common constant
    ROW_CONSTANT %1, %2, COUNTER_ROW(%1), %4
    MULTIPLY constant ^ %%common, UNMIX(COUNTER_ROW(%1) - %3)
    %assign %%rest product
    MULTIPLY %%common ^ DOUBLING_ERROR * EACH_BYTE, INVERSE(3)
    dq product ^ %%rest
%endmacro
