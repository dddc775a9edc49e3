VERILATOR ?= verilator

.PHONY: test waveform lint clean
test: build/test_bench
	build/test_bench

waveform: build/test_bench
	build/test_bench +waveform

lint:
	$(VERILATOR) --lint-only -Wall -f files.f --top-module @TOP@

clean:
	rm -rf build waveform.vcd

# The run is short, so optimising the C++ would only cost time.
build/test_bench: files.f $(wildcard rtl/* test/*)
	$(VERILATOR) --binary --trace --trace-depth 2 --trace-max-width 1024 -f files.f +incdir+test test/test_bench.sv \
	    --top-module test_bench --Mdir build -o test_bench -MAKEFLAGS "-s OPT_FAST=-O0 OPT_GLOBAL=-O0"
