import runpy

runpy.run_module("maintain.manual", run_name="__main__")
