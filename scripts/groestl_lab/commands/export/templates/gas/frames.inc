#ifdef _WIN32
#include "win64.inc"
#else
#include "sysv.inc"
#endif
