; The head of a round loop. It is aligned, and in `compress` it gets the label by which `explain` finds it.
;
; Needs     nothing
; Provides  ROUND_LOOP

%ifndef ROUND_LOOP_INC
%define ROUND_LOOP_INC

%include "abi.inc"

; Starts the loop %2, whose every pass does one round of %1 columns.
%macro ROUND_LOOP 2
    ALIGN_CODE 32
    %ifdef in_compress
        %assign %%columns %1
        MARK .round_loop_%[%%columns]_%[loops]
        %assign loops loops + 1
    %endif
    TARGET %2
%endmacro
%assign loops 0

%endif
