/* Checks the function HASH, and writes "passed" or "FAILED" to the first UART. */
#include "groestl_avr.h"

#include <avr/interrupt.h>
#include <avr/io.h>
#include <avr/pgmspace.h>
#include <avr/sleep.h>

#ifdef UDR0
#define UART(name, part) name##0##part
#else
#define UART(name, part) name##part
#endif

/* Of the bytes 0, 1, 2 and so on: 59 of them, whose padding takes a second block, and 64. */
static const uint8_t DIGESTS[2][GROESTL_AVR_DIGEST_BYTES] PROGMEM = {
    {0x7c, 0x42, 0xaa, 0xd1, 0x06, 0xd2, 0x64, 0x2e, 0x88, 0x94, 0xb2, 0xe6, 0x9d, 0xe9, 0x93, 0x9f,
     0x84, 0xcb, 0x2d, 0x70, 0x1b, 0xb8, 0x02, 0xb0, 0xd6, 0x15, 0xb9, 0x4a, 0xc6, 0xf3, 0x48, 0x11},
    {0xaa, 0x3f, 0x0b, 0x70, 0xae, 0x7e, 0x02, 0x26, 0x44, 0xed, 0x5b, 0xd2, 0x9a, 0xf4, 0xf6, 0x6e,
     0x2e, 0x9e, 0xbd, 0x10, 0xef, 0x98, 0xbf, 0x50, 0xcd, 0x46, 0x80, 0xac, 0x5e, 0xf1, 0xaa, 0xf4}};

static groestl_avr_context context;

static void say(const char *text) {
    UART(UCSR, B) = _BV(UART(TXEN, ));
    for (; pgm_read_byte(text); text++) {
        loop_until_bit_is_set(UART(UCSR, A), UART(UDRE, ));
        UART(UDR, ) = pgm_read_byte(text);
    }
}

__attribute__((OS_main)) int main(void) {
    uint8_t message[GROESTL_AVR_BLOCK_BYTES], wrong = 0;
    for (uint8_t i = 0; i < sizeof message; i++) message[i] = i;
    for (uint8_t i = 0; i < 2; i++)
        wrong |= memcmp_P(HASH(&context, message, i ? 64 : 59), DIGESTS[i], sizeof DIGESTS[i]) != 0;
    say(wrong ? PSTR("FAILED\n") : PSTR("passed\n"));
    cli(); /* simavr ends at a sleep that nothing can wake */
    sleep_mode();
    return 0;
}
