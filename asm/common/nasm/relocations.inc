; From NASM 2.16.02 on, -w+all lists every relocation. Relative ones are how code reaches its tables, and need no
; fixing when it is loaded, so they pass in silence. Absolute ones still warn, except under ADDRESSES.
;
; Needs     nothing
; Provides  ADDRESSES

%ifndef COMMON_RELOCATIONS_INC
%define COMMON_RELOCATIONS_INC

%macro RELOCATION_WARNING 1
    %if __?NASM_VERSION_ID?__ >= 0x02100200
        [warning %1]
    %endif
%endmacro
RELOCATION_WARNING -reloc-rel-dword

%macro ADDRESSES 1+                     ; data that the object format wants as absolute relocations
    RELOCATION_WARNING -reloc-abs
    %1
    RELOCATION_WARNING *reloc-abs
%endmacro

%endif
