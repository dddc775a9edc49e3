%include "../common/nasm/ttables.inc"
