; Checks of a kernel's parameters. The first that fails ends the assembly with one error, at the line of the check.
; Names are quoted, because NASM would otherwise pass on their values.
;
; Needs     nothing; IS_THE_LAYOUT looks for a COMPRESS_BLOCK of an earlier layout
; Provides  NEEDS, NEEDS_FLAG, NEEDS_THAT, NEEDS_MACRO, NEEDS_WORD, NEEDS_SIZE, NEEDS_ONE_LANE, IS_THE_LAYOUT

%ifndef COMMON_CHECKS_INC
%define COMMON_CHECKS_INC

%macro NEEDS_FAILED 2.nolist            ; the name, what it must be
    %deftok %%value %1
    %defstr %%text  %%value
    %ifidn %%text, %1
        %strcat %%message %1, " is not defined; it must be ", %2
    %else
        %strcat %%message %1, " is `", %%text, "`, but must be ", %2
    %endif
    %fatal %%message
%endmacro

; NEEDS "BITS", 256, 512: the parameter has one of these values.
%macro NEEDS 2-*.nolist
    %xdefine %%name %1
    %deftok  %%value %1
    %xdefine %%choices ""
    %assign  %%found 0
    %assign  %%left %0 - 1
    %rep %0 - 1
        %ifidn %%value, %2
            %assign %%found 1
        %elifid %%value
        %elifempty %%value
        %elifnum %2
            %assign %%found %%found || (%%value) == %2
        %endif
        %defstr %%choice %2
        %assign %%left %%left - 1
        %strcat %%choices %%choices, %%choice
        %if %%left > 1
            %strcat %%choices %%choices, ", "
        %elif %%left
            %strcat %%choices %%choices, " or "
        %endif
        %rotate 1
    %endrep
    %if !%%found
        NEEDS_FAILED %%name, %%choices
    %endif
%endmacro

; A flag counts by being defined, so a value such as 0 would mean the opposite of what it says.
%macro NEEDS_FLAG 1.nolist
    %deftok %%value %1
    %defstr %%text  %%value
    %ifidn %%text, %1
    %elifidn %%value, 1
    %elifnempty %%value
        NEEDS_FAILED %1, "defined without a value, or not at all"
    %endif
%endmacro

%macro NEEDS_WORD 1.nolist              ; a parameter that becomes part of a symbol
    %deftok %%value %1
    %defstr %%text  %%value
    %strlen %%length %%text
    %assign %%is_word %%length > 0
    %ifidn %%text, %1
        %assign %%is_word 0
    %endif
    %rep %%length
        %substr %%c %%text %%length
        %assign %%is_letter (%%c | 32) >= "a" && (%%c | 32) <= "z"
        %assign %%is_word %%is_word && (%%is_letter || %%c == "_" || %%c >= "0" && %%c <= "9")
        %assign %%length %%length - 1
    %endrep
    %if !%%is_word
        NEEDS_FAILED %1, "a word of letters, digits and _"
    %endif
%endmacro

%macro NEEDS_SIZE 1.nolist
    %deftok %%value %1
    %ifid %%value
        NEEDS_FAILED %1, "a number of bytes"
    %elifempty %%value
        NEEDS_FAILED %1, "a number of bytes"
    %elif (%%value) < 0
        NEEDS_FAILED %1, "a number of bytes"
    %endif
%endmacro

%macro NEEDS_THAT 2.nolist              ; a condition on several parameters, and the error that names them
    %if !(%1)
        %fatal %2
    %endif
%endmacro

%macro NEEDS_MACRO 2.nolist             ; its name, and where it may come from
    %deftok %%name %1
    %defstr %%text %%name
    %ifnidn %%text, %1
    %elifmacro %[%%name]
    %elifndef %[%%name]
        %strcat %%message %1, " is not defined; before this file, include ", %2
        %fatal %%message
    %endif
%endmacro

%macro NEEDS_ONE_LANE 0.nolist
    %ifdef LANES
        NEEDS "LANES", 1
    %endif
%endmacro

%macro IS_THE_LAYOUT 0.nolist
    %ifmacro COMPRESS_BLOCK
        %fatal "COMPRESS_BLOCK is defined already; a kernel has one layout"
    %endif
%endmacro

%endif
