// The two things that can count time: a timer that ticks at a fixed rate, and the core's own cycle counter.
// Tests replace this file's functions with made-up hardware.
#ifndef LAB_TIMER_H
#define LAB_TIMER_H

#include <stdbool.h>
#include <stdint.h>

extern const char TIMER_NAME[];
uint64_t timer_read(void);
double wall_seconds(void);

// What the system has counted for this thread.
struct usage {
    double wall_seconds, core_seconds;
    long switches;
};
struct usage usage_now(void);

struct counter_reading {
    uint64_t cycles, time_enabled, time_running;
};

int counter_open(void); // a descriptor, or -1 with errno set
bool counter_read(int counter, struct counter_reading *reading);
void counter_close(int counter);

#endif
