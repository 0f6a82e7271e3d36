"""Builds the C++ extension; the rest of the package is described in pyproject.toml."""

import os
import runpy
from pathlib import Path

from pybind11.setup_helpers import ParallelCompile, Pybind11Extension, build_ext
from setuptools import find_packages, setup

SOURCE = Path("csrc")


class BuildWithUnicodeTables(build_ext):
    def build_extension(self, extension):
        generated = Path(self.build_temp)
        generated.mkdir(parents=True, exist_ok=True)
        generator = runpy.run_path(str(SOURCE / "text" / "generate_unicode.py"))
        for name in "unicode_tables", "script_tables":
            (generated / f"{name}.inc").write_text(generator[name](), encoding="ascii")
        extension.include_dirs.append(str(generated))
        if sanitizers := os.environ.get("TOXCLS_SANITIZE"):  # as -fsanitize takes them
            flags = [f"-fsanitize={sanitizers}", "-fno-sanitize-recover=all"]
            extension.extra_compile_args += [*flags, "-O1", "-g1", "-D_GLIBCXX_ASSERTIONS"]
            extension.extra_link_args += flags
        elif self.compiler.compiler_type != "msvc":
            extension.extra_compile_args.append("-O3")
        super().build_extension(extension)


ParallelCompile().install()
setup(
    packages=[*find_packages(include=["toxcls*", "resetox*"]), "toxcls._lists"],
    package_dir={"toxcls": "toxcls", "toxcls._lists": "lists", "resetox": "resetox"},
    cmdclass={"build_ext": BuildWithUnicodeTables},
    ext_modules=[
        Pybind11Extension(
            "toxcls._native",
            sorted(str(path) for path in SOURCE.rglob("*.cpp")),
            depends=sorted(str(path) for path in SOURCE.rglob("*") if path.is_file()),
            include_dirs=[str(SOURCE)],
            cxx_std=17,
        )
    ],
)
