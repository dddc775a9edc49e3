// Every kernel keeps what Win64 preserves: when it returns, and when Windows unwinds it after a fault.
#include "acme_groestl_kernel.h"

#include <stdio.h>
#include <windows.h>

unsigned changed_registers(const void *function, const void *const arguments[4]);
void spoil_rbx_and_xmm15(void);

static volatile unsigned faults;

// Resumes in changed_registers, with the registers that the unwind data gives.
static LONG WINAPI unwind(EXCEPTION_POINTERS *exception) {
    CONTEXT *context = exception->ContextRecord;
    DWORD64 base, frame;
    void *data;
    RUNTIME_FUNCTION *entry = RtlLookupFunctionEntry(context->Rip, &base, NULL);
    if (!entry) ExitProcess(2);
    for (; entry; entry = RtlLookupFunctionEntry(context->Rip, &base, NULL))
        RtlVirtualUnwind(UNW_FLAG_NHANDLER, base, context->Rip, entry, context, &data, &frame, NULL);
    faults++;
    return EXCEPTION_CONTINUE_EXECUTION;
}

static bool keeps_registers(const struct acme_groestl_kernel *kernel) {
    static uint8_t p[ACME_GROESTL_MAX_STATES], q[ACME_GROESTL_MAX_STATES];
    const void *lanes[ACME_GROESTL_MAX_LANES], *const one = (void *)1, *const unmapped = (void *)64;
    for (int i = 0; i < ACME_GROESTL_MAX_LANES; i++) lanes[i] = q;
    const void *blocks = kernel->lanes > 1 ? (void *)lanes : q;
    faults = 0;
    return !changed_registers(kernel->compress, (const void *[4]){p, blocks, one}) &&
           !changed_registers(kernel->finish, (const void *[4]){p, blocks, one, blocks}) &&
           !changed_registers(kernel->permute, (const void *[4]){p, q}) && faults == 0 &&
           !changed_registers(kernel->finish, (const void *[4]){p, blocks, one, unmapped}) && faults == 1;
}

int main(void) {
    bool failed = changed_registers(spoil_rbx_and_xmm15, (const void *[4]){0}) != (1 << 17 | 1);
    AddVectoredExceptionHandler(1, unwind);
    for (size_t i = 0; acme_groestl_kernel_at(i); i++) {
        const struct acme_groestl_kernel *kernel = acme_groestl_kernel_at(i);
        const bool runs = !acme_groestl_find_kernel(&kernel, kernel->bits, kernel->name);
        const bool passes = !runs || keeps_registers(kernel);
        printf("%s %u  %s\n", kernel->name, kernel->bits, !runs ? "skipped" : passes ? "ok" : "FAILED");
        failed |= !passes;
    }
    return failed;
}
