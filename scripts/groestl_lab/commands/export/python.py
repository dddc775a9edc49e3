"""A Python package: the library, and an extension module around it."""

from .assembly import kernel_files
from .glue import c_text, library_files
from .readme import readme
from .sources import Export, Files, fill, merge, read


def files(export: Export) -> Files:
    """Return a source tree for pip."""
    folder = export.front.folder
    module = folder / "module.c"
    sources = merge(
        kernel_files(export),
        library_files(export, [], read(module)),
        {module.name: fill(c_text(export, module), name=export.name)},
    )
    tree = {f"src/{name}": text for name, text in sources.items()}
    for template in folder.rglob("*.in"):
        name = template.relative_to(folder).as_posix().removesuffix(".in").replace("package/", f"{export.name}/")
        tree[name] = fill(read(template), name=export.name, project=export.name.lstrip("_"), version=export.version)
    return tree | {"README.md": readme(export)}
