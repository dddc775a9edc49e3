"""What --api takes. A front is a record here and the folder of its name in templates/."""

from . import library, python, rust, supercop
from .sources import Front

_HASHING = ("compress", "finish")

FRONTS = {
    front.name: front
    for front in (
        Front("groestl", library.files),
        Front("none", library.bare_files, fallback=False),
        Front("sphlib", library.files, _HASHING, batches=False),
        Front("nist", library.files, _HASHING, batches=False),
        Front("monero", library.files, _HASHING, batches=False, families=(256,), prefix="monero_"),
        Front("cpuminer", library.files, _HASHING),
        Front("supercop", supercop.files, _HASHING, batches=False, fallback=False, nasm=False),
        Front("rust", rust.files, nasm=False, targets=tuple(rust.ARCHITECTURES), crate=True),
        Front("python", python.files, _HASHING, nasm=False),
    )
}
