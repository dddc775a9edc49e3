// Runs the checks, one process for each hasher, so that a crash or a hang is only that hasher's failure.
#include "trial.h"

#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

const char *const CHECK_NAMES[] = {"registers", "permutations", "answers", "splits", "alignment",
                                   "guards",    "stray-bits",   "counter", "batches"};

static void run_checks(const struct hasher *hasher, const struct plan *plan, struct verdict *verdict) {
    static bool (*const checks[CHECK_COUNT])(struct trial *) = {check_registers,  check_permutations, check_answers,
                                                                check_splits,     check_alignment,    check_guards,
                                                                check_stray_bits, check_counter,      check_batches};
    struct trial trial = {.hasher = hasher, .plan = plan, .verdict = verdict, .random = plan->seed};
    bool passed = true;
    for (enum check check = 0; passed && check < CHECK_COUNT; check++) {
        verdict->check = check;
        if (!plan->answers_only || check == CHECK_ANSWERS) passed = checks[check](&trial);
    }
    alarm(0);
    verdict->passed = passed;
}

// Returns the child's id. Where there is no fork, as in a bare emulator, it runs the checks itself and returns 0.
static pid_t start(const struct hasher *hasher, const struct plan *plan, struct verdict *verdict) {
    const pid_t child = fork();
    if (child > 0) return child;
    if (child == 0) {
        const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGALRM};
        for (size_t i = 0; i < LENGTH_OF(signals); i++) signal(signals[i], SIG_DFL);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    }
    run_checks(hasher, plan, verdict);
    if (child == 0) _exit(0);
    return 0;
}

static void explain_exit(int status, const struct plan *plan, struct verdict *verdict) {
    if (verdict->passed || verdict->cause[0]) return;
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
        snprintf(verdict->cause, sizeof verdict->cause, "it hung for %u s", plan->timeout);
    else if (WIFSIGNALED(status))
        snprintf(verdict->cause, sizeof verdict->cause, "it crashed: %s", strsignal(WTERMSIG(status)));
    else
        snprintf(verdict->cause, sizeof verdict->cause, "it exited with status %d", WEXITSTATUS(status));
}

void check_all(const struct hashers *hashers, const struct plan *plan, struct verdict *verdicts,
               void (*progress)(double share)) {
    const size_t size = MAX_HASHERS * sizeof *verdicts, count = hashers->count;
    struct verdict *shared = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANON, -1, 0);
    present(shared == MAP_FAILED ? NULL : shared);
    signal(SIGCHLD, SIG_DFL); // if our parent ignores it, wait would not tell how a child ended
    fflush(NULL);

    const long cores = sysconf(_SC_NPROCESSORS_ONLN);
    pid_t children[MAX_HASHERS] = {0};
    size_t next = 0, running = 0;
    while (next < count || running) {
        progress((double)(next - running) / (double)count);
        if (next < count && (running == 0 || (long)running < cores)) {
            if (hasher_runs(&hashers->at[next])) children[next] = start(&hashers->at[next], plan, &shared[next]);
            running += children[next++] > 0;
            continue;
        }
        int status = 0;
        const pid_t ended = wait(&status);
        for (size_t i = 0; i < next; i++) {
            if (children[i] != ended) continue;
            explain_exit(status, plan, &shared[i]);
            running--;
        }
    }
    memcpy(verdicts, shared, count * sizeof *verdicts);
    munmap(shared, size);
}
