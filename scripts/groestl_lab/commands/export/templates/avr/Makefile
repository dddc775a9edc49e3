# For GNU make. `all` builds the library, `test` runs each kernel's self-test in simavr, and `clean` tidies up.

MCU ?= atmega163
CROSS ?= avr-
CFLAGS ?= -Os
SIMAVR ?= simavr -m $(MCU:atmega163=atmega16) -f 8000000

NAME = @NAME@
KERNELS = @KERNELS@
COMPILE = $(CROSS)gcc -mmcu=$(MCU) $(CPPFLAGS) $(CFLAGS)

.PHONY: all test clean FORCE
.DELETE_ON_ERROR:
.SUFFIXES:

all: lib$(NAME).a

lib$(NAME).a: $(KERNELS:=.o)
	rm -f $@
	$(CROSS)ar rcs $@ $^

# GCC's -pedantic would hold a .S file's macros to C90.
%.o: %.S flags
	$(COMPILE) -Wno-pedantic -c $< -o $@

# Always optimised: beside tables in RAM, an ATmega163 has no stack for larger frames.
%.elf: selftest.c $(NAME).h lib$(NAME).a
	$(COMPILE) -Os $(LDFLAGS) -DHASH=$*_hash $< lib$(NAME).a -o $@

test: $(KERNELS:=.elf)
	@for program in $^; do timeout 60 $(SIMAVR) $$program 2>&1 | grep -q passed || { echo "$$program FAILED"; exit 1; }; \
	    echo "$$program passed"; done

# So that another MCU builds everything anew.
flags: FORCE
	@echo '$(COMPILE)' | cmp -s - $@ || echo '$(COMPILE)' >$@

clean:
	rm -f lib$(NAME).a $(KERNELS:=.o) $(KERNELS:=.elf) flags
