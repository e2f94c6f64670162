"""Builds for both colcon and pip. colcon runs this file directly, so all metadata lives here."""

import os
from glob import glob
from pathlib import Path
from xml.etree import ElementTree

from setuptools import Extension, find_packages, setup
from setuptools.command.build_ext import build_ext

PACKAGE = "planner_node"
MANIFEST = ElementTree.parse("package.xml")
# Without fused multiply-add, x86-64 and Arm round alike, and so do a kernel's two passes.
FLAGS = ["-O3", "-g0", "-ffp-contract=off", "-fno-math-errno"]
DIRECTIVES = {
    "language_level": 3,
    "boundscheck": False,
    "wraparound": False,
    "initializedcheck": False,
    "cdivision": True,
}
INSTALL_CYTHON = "Run: python3 -m pip install 'cython>=3'"


class BuildKernels(build_ext):
    """Needs Cython only once it runs.

    colcon first runs this file for its metadata, and buries a failure there under a traceback.
    """

    def run(self) -> None:
        try:
            from Cython import __version__ as version
            from Cython.Build import cythonize
        except ImportError:
            raise SystemExit(f"Cython is not installed. {INSTALL_CYTHON}") from None
        if version.startswith("0."):
            raise SystemExit(f"Cython {version} is too old. {INSTALL_CYTHON}")
        translated = cythonize(
            self.extensions, build_dir="build/cython", quiet=True, compiler_directives=DIRECTIVES
        )
        for kernel, in_c in zip(self.extensions, translated, strict=True):
            kernel.sources = in_c.sources
        super().run()


# A kernel is any module that imports cython.
kernels = [
    Extension(".".join(path.with_suffix("").parts), [str(path)], extra_compile_args=FLAGS)
    for path in sorted(Path(PACKAGE).rglob("*.py"))
    if "\nimport cython\n" in path.read_text(encoding="utf-8")
]

setup(
    name=PACKAGE,
    version=MANIFEST.findtext("version"),
    description=MANIFEST.findtext("description"),
    license=MANIFEST.findtext("license"),
    python_requires=">=3.10",
    packages=find_packages(include=[PACKAGE, f"{PACKAGE}.*"]),
    package_data={"": ["*.pxd", "*.html", "*.js", "py.typed"]},
    ext_modules=kernels,
    cmdclass={"build_ext": BuildKernels},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{PACKAGE}"]),
        (f"share/{PACKAGE}", ["package.xml"]),
        (f"share/{PACKAGE}/launch", glob("launch/*.launch.py")),
        (f"share/{PACKAGE}/config", glob("config/*")),
    ],
    install_requires=[
        "numpy>=1.21",
        "scipy>=1.8",
        "Pillow>=9.2",
        "PyYAML>=5.4",
        "matplotlib>=3.5",
        "tqdm",
    ],
    extras_require={
        "test": ["pytest", "hypothesis", "setuptools"],
        "bench": ["pyastar2d", "tcod", "dijkstra3d"],
    },
    entry_points={
        "console_scripts": [
            "planner_node = planner_node.ros.planner_node.node:main",
            "planner_server = planner_node.ros.nav2.planner_server:main",
            "sim_robot = planner_node.ros.demo.sim_robot:main",
            "map_publisher = planner_node.ros.demo.map_publisher:main",
        ],
    },
    options={"build_ext": {"parallel": min(os.cpu_count() or 1, 4)}},
    zip_safe=False,
)
