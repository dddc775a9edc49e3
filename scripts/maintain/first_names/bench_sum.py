import runpy

runpy.run_module("maintain.bench_sum", run_name="__main__")
