import runpy

runpy.run_module("maintain.sbox", run_name="__main__")
