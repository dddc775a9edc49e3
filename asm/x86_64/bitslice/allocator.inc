; Straight-line code on named signals, for a circuit that is too wide to give each signal a register.
;
; CIRCUIT runs its body twice. The first pass counts the uses of each signal. The second emits the gates, and
; each result takes over the register of an operand that is not needed again. Only if there is none does SSE
; pay for a copy. An operand that is no signal's name, such as an address, is used as it stands.
;
; Needs     nothing
; Provides  CIRCUIT, ROUND_FRAME; the gates SUM, BOTH, EITHER, NOT_AND, SHUFFLE, TIMES_LOW and TIMES_HIGH; PARK
;           and ROW_FOR_NEXT_GATE

%ifndef BITSLICE_ALLOCATOR_INC
%define BITSLICE_ALLOCATOR_INC

%include "isa/sse-avx.inc"

%define place(signal) place_of_ %+ signal
%define uses(signal)  uses_of_ %+ signal
%define holder(=n)    holder_of_ %+ n
%define BIT_OF(n)     (1 << (n) + 1 >> 1) ; none for NONE
%assign NONE -1                         ; in place of a register's number
%assign ROUND_FRAME 10 * VECTOR         ; for PARK

; CIRCUIT BODY takes the signals in0 to in7 from the rows, and leaves next0 to next7 there.
%macro CIRCUIT 1
    %assign emitting 0
    COUNT DECLARE_INPUT, 8
    %1
    COUNT KEEP_RESULT, 8
    %assign emitting 1
    %assign taken    0
    %assign parked   0
    COUNT PLACE_INPUT, 8
    %1
    COUNT CHECK_RESULT, 8
%endmacro

%macro DECLARE_INPUT 1
    %assign uses_of_in%[%1] 0
%endmacro

%macro KEEP_RESULT 1
    NOTE_USE next%[%1]
%endmacro

%macro PLACE_INPUT 1
    SETTLE in%[%1], %1
%endmacro

%macro CHECK_RESULT 1
    %if place(next%[%1]) != %1
        %error a result is not in its row
    %endif
%endmacro

%macro NOTE_USE 1                       ; the first pass counts up, and the second down
    %ifid %1
        %assign uses_of_%1 uses(%1) + (emitting ? -1 : 1)
    %endif
%endmacro

%macro SETTLE 2                         ; signal, register
    %assign  place_of_%1     %2
    %xdefine operand_of_%1   vector(%2)
    %xdefine holder_of_%[%2] %1
    %assign  taken           taken | 1 << %2
%endmacro

%macro FIND_FREE 0                      ; the highest, so that the rows are seldom in the way of ROW_FOR_NEXT_GATE
    %assign free 15
    %rep 16
        %if !(taken >> free & 1)
            %exitrep
        %endif
        %assign free free - 1
    %endrep
    %if free < 0
        %fatal the circuit needs more than 16 registers
    %endif
%endmacro

; Sets `operand`, and `spent` to its register if that may be overwritten.
%macro READ 1
    NOTE_USE %1
    %assign spent NONE
    %ifnid %1
        %xdefine operand %1
    %elifdef copy_of_%1
        %xdefine operand       operand_of_%1
        %assign  spent         place(%1)
        %xdefine operand_of_%1 copy_of_%1
        %assign  place_of_%1   NONE
        %undef   copy_of_%1
    %else
        %xdefine operand operand_of_%1
        %assign  spent   uses(%1) ? NONE : place(%1)
    %endif
%endmacro

; Puts the next result in a row, after moving out the signal that is there.
%assign chosen_row NONE
%macro ROW_FOR_NEXT_GATE 1.nolist
    %if emitting
        %assign chosen_row %1
        %if taken >> %1 & 1
            FIND_FREE
            VMOVE   vector(free), vector(%1)
            SETTLE %[holder(%1)], free
        %endif
    %endif
%endmacro

%macro GATE 5.nolist                    ; instruction, whether its operands commute, result, left, right
    %if emitting
        READ %4
        %xdefine %%left       operand
        %assign  %%left_spent spent
        READ %5
        %if chosen_row != NONE
            %assign %%into     chosen_row
            %assign chosen_row NONE
        %elif %%left_spent != NONE
            %assign %%into %%left_spent
        %elif spent != NONE && %2
            %assign %%into spent
        %else
            FIND_FREE
            %assign %%into free
        %endif
        %if %%into == spent
            V %1, vector(%%into), operand, %%left
        %else
            V %1, vector(%%into), %%left, operand
        %endif
        %assign taken taken & ~(BIT_OF(%%left_spent) | BIT_OF(spent))
        SETTLE %3, %%into
    %else
        NOTE_USE %4
        NOTE_USE %5
        %assign uses_of_%3 0
    %endif
%endmacro

; Copies a signal to the stack. Its next gate may overwrite its register; later ones take it as their right operand.
%macro PARK 1.nolist
    %if emitting
        %xdefine copy_of_%1 [frame_base + parked]
        %assign  parked     parked + VECTOR
        %if parked > ROUND_FRAME
            %error no room on the stack for %1
        %endif
        VMOVE   copy_of_%1, operand_of_%1
    %endif
%endmacro

; Each takes a result and two operands.
%macro SUM 3.nolist
    GATE pxor, 1, %[%1], %[%2], %[%3]
%endmacro

%macro BOTH 3.nolist
    GATE pand, 1, %[%1], %[%2], %[%3]
%endmacro

%macro EITHER 3.nolist
    GATE por, 1, %[%1], %[%2], %[%3]
%endmacro

%macro NOT_AND 3.nolist                 ; complements the left operand
    GATE pandn, 0, %[%1], %[%2], %[%3]
%endmacro

%macro SHUFFLE 3.nolist
    GATE pshufb, 0, %[%1], %[%2], %[%3]
%endmacro

%macro TIMES_LOW 3.nolist               ; of 16-bit words
    GATE pmullw, 1, %[%1], %[%2], %[%3]
%endmacro

%macro TIMES_HIGH 3.nolist
    GATE pmulhuw, 1, %[%1], %[%2], %[%3]
%endmacro

%endif
