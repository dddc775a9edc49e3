// The kernels that dispatch chooses from. To build without a file, define WITHOUT_ and its stem.
@PORTABLE@
@KERNELS@
// A message rather than #warning, which -Werror would make an error.
@NOTICES@
