%include "lanes.inc"
%include "layout/pq-serial.inc"
