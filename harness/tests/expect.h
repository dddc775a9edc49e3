// A test is a program that counts the expectations that failed.
#ifndef LAB_EXPECT_H
#define LAB_EXPECT_H

#include <stdbool.h>
#include <stdio.h>

static int expectations_failed;

static inline void expect_at(bool holds, const char *text, const char *file, int line) {
    if (!holds && expectations_failed++ < 20) fprintf(stderr, "%s:%d: expected %s\n", file, line, text);
}

#define EXPECT(condition) expect_at(condition, #condition, __FILE__, __LINE__)
#define TEST_STATUS (expectations_failed != 0)

#endif
