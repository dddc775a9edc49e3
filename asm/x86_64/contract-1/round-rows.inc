%include "own-doubling.inc"
%include "round/mix48-8reg.inc"

%macro MAKE_B 4
    FINISH_ROW %1, %2, %3, %4
%endmacro
