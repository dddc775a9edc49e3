; The boot ROM of bochs.py. It enters long mode, starts the program in ring 0, and answers the few Linux
; system calls that a static C program needs. There are no exception handlers, so a fault stops Bochs.
;
; bochs.py defines the addresses PAGE_MAP, PAGE_ENTRIES, HEAP_POINTER, STACK, ENTRY and MEMORY_END, and
; the bytes OUTPUT_START and OUTPUT_END, which frame the program's output. Its exit status follows them.

%assign ROM          0xf0000
%assign PAGE         4096
%assign CONSOLE_PORT 0xe9
%assign CODE_SEGMENT 8
%assign ENOMEM       12
%assign ENOSYS       38
%assign MSR_EFER     0xc0000080
%assign MSR_LSTAR    0xc0000082
%assign RED_ZONE     128

%macro WRITE_MSR 2
    mov     ecx, %1
    mov     eax, %2
    xor     edx, edx
    wrmsr
%endmacro

%macro SET_CONTROL 2
    mov     eax, %2
    mov     %1, eax
%endmacro

%macro PRINT 1
    mov     al, %1
    out     CONSOLE_PORT, al
%endmacro

org ROM

bits 16
real_mode:
    o32 lgdt [cs:segment_table - $$]
    SET_CONTROL cr3, PAGE_MAP
    SET_CONTROL cr4, 1 << 5 | 1 << 9 | 1 << 10 | 1 << 16 | 1 << 18 ; PAE, SSE and its faults, FS base, XSAVE
    WRITE_MSR MSR_EFER, 1 << 0 | 1 << 8                            ; SYSCALL, long mode
    SET_CONTROL cr0, 1 << 0 | 1 << 1 | 1 << 5 | 1 << 16 | 1 << 31  ; protection, the FPU, read-only pages, paging
    jmp     dword CODE_SEGMENT:long_mode

bits 64
default abs
long_mode:
    lidt    [no_handlers]
    WRITE_MSR MSR_LSTAR, system_call
    xor     ecx, ecx
    mov     eax, 0xe7                   ; the system saves x87, SSE, AVX and AVX-512 state
    xsetbv
    fninit
    PRINT OUTPUT_START
    mov     esp, STACK
    mov     eax, ENTRY
    jmp     rax

; SYSCALL has put the return address in rcx. Only rax, rcx and r11 may change.
system_call:
    lea     rsp, [rsp - RED_ZONE]
    push    rcx
    push    rdx
    push    rsi
    push    rdi
    mov     r11d, handlers
.search:
    cmp     [r11], eax
    je      .found
    add     r11, 8
    cmp     r11, handlers.end
    jb      .search
.found:
    mov     r11d, [r11 + 4]
    call    r11
    pop     rdi
    pop     rsi
    pop     rdx
    pop     rcx
    lea     rsp, [rsp + RED_ZONE]
    jmp     rcx

handlers:
    dd 1, sys_write
    dd 9, sys_mmap
    dd 10, sys_mprotect
    dd 14, succeed                      ; rt_sigprocmask, with no signals
    dd 158, sys_arch_prctl
    dd 202, succeed                     ; futex, with only one thread
    dd 231, sys_exit_group
    dd 234, crash                       ; tgkill, which abort calls
.end:
    dd 0, unknown

unknown:
    mov     rax, -ENOSYS
    ret

sys_write:                              ; to any descriptor
    mov     rax, rdx
    mov     rcx, rdx
    mov     edx, CONSOLE_PORT
    rep outsb
    ret

sys_mmap:                               ; always anonymous, and never given back
    mov     rdi, [HEAP_POINTER]
    lea     rax, [rdi + rsi + PAGE - 1]
    and     rax, -PAGE
    cmp     rax, MEMORY_END
    ja      .full
    mov     [HEAP_POINTER], rax
    push    rdi
    call    sys_mprotect
    pop     rax
    ret
.full:
    mov     rax, -ENOMEM
    ret

sys_mprotect:                           ; PROT_READ and PROT_WRITE are the bits for present and writable
    and     edx, 3
    add     rsi, rdi
.page:
    mov     rax, rdi
    shr     rax, 12
    lea     rcx, [rdi + rdx]
    mov     [PAGE_ENTRIES + 8 * rax], rcx
    invlpg  [rdi]
    add     rdi, PAGE
    cmp     rdi, rsi
    jb      .page
    jmp     succeed

sys_arch_prctl:                         ; the C library only sets its thread pointer
    wrfsbase rsi
succeed:
    xor     eax, eax
    ret

sys_exit_group:
    PRINT OUTPUT_END
    PRINT dil
crash:
    ud2

segments:
    dq 0, 0x00af9b000000ffff            ; none; 64-bit code
segment_table:
    dw $ - segments - 1
    dd segments
no_handlers:
    times 10 db 0

; The CPU starts 16 bytes from the end, with a code segment that must be reloaded.
    times 0x10000 - 16 - ($ - $$) db 0
bits 16
    jmp     ROM >> 4:real_mode - $$
    times 0x10000 - ($ - $$) db 0
