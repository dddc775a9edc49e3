#include "layout/pq-serial.inc"
