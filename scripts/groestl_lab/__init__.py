"""The commands of groestl-lab that are written in Python."""
