#include "isolate.h"

#include <signal.h>
#include <stdarg.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#if defined(__linux__)
#include <sys/prctl.h>
#endif

static char *parents_note; // NULL in the lab's own process

#if defined(__linux__)
// Loaded code can block, catch or cancel the alarm. It cannot do that to this timer's SIGKILL.
static timer_t backstop;
static bool has_backstop;
#endif

void *allocate_shared(size_t size) {
    void *memory = mmap(NULL, size ? size : 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANON, -1, 0);
    return present(memory == MAP_FAILED ? NULL : memory);
}

void free_shared(void *memory, size_t size) { munmap(memory, size ? size : 1); }

pid_t fork_apart(char cause[CAUSE_TEXT]) {
    signal(SIGCHLD, SIG_DFL); // if our parent ignores it, wait would not tell how a child ended
    fflush(NULL);
    const pid_t child = fork();
    if (child != 0) return child;
    const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGALRM};
    for (size_t i = 0; i < LENGTH_OF(signals); i++) signal(signals[i], SIG_DFL);
    sigset_t none; // a mask that we inherited could hold the alarm back
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
#if defined(__linux__)
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    struct sigevent killing = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL};
    has_backstop = timer_create(CLOCK_MONOTONIC, &killing, &backstop) == 0;
#endif
    dup2(STDERR_FILENO, STDOUT_FILENO); // what loaded code prints must not get into the results
    parents_note = cause;
    return 0;
}

void set_deadline(unsigned seconds) {
    alarm(seconds);
#if defined(__linux__)
    const struct itimerspec later = {.it_value.tv_sec = seconds ? (time_t)seconds + 1 : 0};
    if (has_backstop) timer_settime(backstop, 0, &later, NULL);
#endif
}

void explain_exit(int status, unsigned timeout, char cause[CAUSE_TEXT]) {
    if (cause[0]) return;
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
        snprintf(cause, CAUSE_TEXT, "it hung for %u s", timeout);
    else if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL)
        snprintf(cause, CAUSE_TEXT, "it hung for %u s, or was killed from outside", timeout);
    else if (WIFSIGNALED(status))
        snprintf(cause, CAUSE_TEXT, "it crashed: %s", strsignal(WTERMSIG(status)));
    else
        snprintf(cause, CAUSE_TEXT, "it exited with status %d", WEXITSTATUS(status));
}

bool run_apart(void (*job)(void *), void *argument, unsigned timeout, char cause[CAUSE_TEXT]) {
    struct {
        char cause[CAUSE_TEXT];
        bool ended; // the status would not do, since the code may call exit(0)
    } *outcome = allocate_shared(sizeof *outcome);
    const pid_t child = fork_apart(outcome->cause);
    if (child <= 0) {
        set_deadline(timeout);
        job(argument);
        set_deadline(0);
        outcome->ended = true;
        if (child == 0) _exit(0);
    }
    int status = 0;
    if (child > 0) waitpid(child, &status, 0);
    const bool ended = outcome->ended;
    if (!ended) explain_exit(status, timeout, memcpy(cause, outcome->cause, CAUSE_TEXT));
    free_shared(outcome, sizeof *outcome);
    return ended;
}

void abandon(const char *format, ...) {
    char here[CAUSE_TEXT];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(parents_note ? parents_note : here, CAUSE_TEXT, format, arguments);
    va_end(arguments);
    if (!parents_note) fprintf(stderr, "groestl-lab: %s\n", here);
    _exit(1);
}
