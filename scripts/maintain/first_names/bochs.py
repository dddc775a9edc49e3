import runpy

runpy.run_module("maintain.bochs", run_name="__main__")
