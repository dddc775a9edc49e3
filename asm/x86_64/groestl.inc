; Grøstl's definition, under the name that kernels include.

%include "../common/nasm/groestl.inc"
