; The names of the entry points' arguments. With several lanes, `blocks` is an array of pointers, and `offset`
; applies to each.
;
; Needs     nothing
; Provides  chain, blocks, count, last, known, offset, p_state, q_state

%ifndef LAYOUT_ARGUMENTS_INC
%define LAYOUT_ARGUMENTS_INC

%include "abi.inc"

%define chain   argument0
%define blocks  argument1
%define count   argument2
%define last    argument3
%define known   argument3
%define offset  r8
%define p_state argument0
%define q_state argument1

%endif
