%include "lanes.inc"
%include "bitslice/pq-serial.inc"
