import runpy

runpy.run_module("maintain.bench_report", run_name="__main__")
