import runpy

runpy.run_module("maintain.estimate", run_name="__main__")
