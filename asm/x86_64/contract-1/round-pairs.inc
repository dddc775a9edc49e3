%include "own-doubling.inc"
%include "round/mix48-4reg.inc"

%define PAIR_X MAKE_PAIR_X
%define s(i)   pair_a(i)
%ifndef b
    %define b(i) pair_b(i)
%endif
