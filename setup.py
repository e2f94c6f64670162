"""Builds for both colcon and pip. colcon runs this file directly, so all metadata lives here."""

import os
import subprocess
import sys
from glob import glob
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree import ElementTree

from setuptools import Extension, find_packages, setup
from setuptools.command.build_ext import build_ext

PACKAGE = "planner_node"
MANIFEST = ElementTree.parse("package.xml")
INDEX = "share/ament_index/resource_index"
JOBS = min(os.cpu_count() or 1, 4)
# Without fused multiply-add, x86-64 and Arm round alike, and so do a kernel's two passes.
FLAGS = ["-O3", "-g0", "-ffp-contract=off", "-fno-math-errno", "-Wno-unused-function"]
DIRECTIVES = {
    "language_level": 3,
    "boundscheck": False,
    "wraparound": False,
    "initializedcheck": False,
    "cdivision": True,
}
INSTALL_CYTHON = "Run: python3 -m pip install 'cython>=3'"


class Build(build_ext):
    """Compiles the kernels and the Nav2 plugin. It needs Cython only once it runs.

    colcon first runs this file for its metadata, and buries a failure there under a traceback.
    """

    def run(self) -> None:
        self.link_each_file()
        self.translate_kernels()
        super().run()
        self.build_plugin()

    def link_each_file(self) -> None:
        """--symlink-install links the whole package, so kernels would land among its sources."""
        package = Path(PACKAGE)
        if self.inplace and package.is_symlink():
            source = package.resolve()
            package.unlink()
            for file in source.rglob("*.*"):
                if file.suffix not in (".so", ".pyc"):
                    link = package / file.relative_to(source)
                    link.parent.mkdir(parents=True, exist_ok=True)
                    link.symlink_to(file)

    def translate_kernels(self) -> None:
        try:
            from Cython import __version__ as version
            from Cython.Build import cythonize
        except ImportError:
            raise SystemExit(f"Cython is not installed. {INSTALL_CYTHON}") from None
        if version.startswith("0."):
            raise SystemExit(f"Cython {version} is too old. {INSTALL_CYTHON}")
        folder = os.path.join(self.get_finalized_command("build").build_base, "cython")
        translated = cythonize(
            self.extensions, build_dir=folder, quiet=True, compiler_directives=DIRECTIVES
        )
        for kernel, in_c in zip(self.extensions, translated, strict=True):
            kernel.sources = in_c.sources

    def build_plugin(self) -> None:
        """Its files then install as data. A wheel has no ament index for pluginlib to look in."""
        prefixes = os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep)
        has_nav2 = any(Path(prefix, INDEX, "packages/nav2_core").exists() for prefix in prefixes)
        if not has_nav2 or any(name.endswith("wheel") for name in self.distribution.commands):
            print("Left out the Nav2 plugin, which needs nav2_core and colcon.", file=sys.stderr)
            return
        # With --symlink-install, this file is a link in the build folder.
        source = Path(__file__).resolve().with_name("nav2_plugin")
        folder = Path(self.build_temp, "nav2_plugin").resolve()
        configure = ["-S", source, "-B", folder, f"-DPYTHON={sys.executable}"]
        for arguments in (configure, ["--build", folder, "--parallel", str(JOBS)]):
            if subprocess.run(["cmake", *arguments]).returncode:
                raise SystemExit("The Nav2 plugin did not build. Has `rosdep install` been run?")
        self.distribution.data_files += [
            ("lib", [str(folder / "libplanner_node_nav2.so")]),
            (f"share/{PACKAGE}", [str(source / "plugin.xml")]),
            (f"{INDEX}/nav2_core__pluginlib__plugin", [str(source / PACKAGE)]),
        ]


# A kernel is any module that imports cython.
kernels = [
    Extension(".".join(path.with_suffix("").parts), [str(path)], extra_compile_args=FLAGS)
    for path in sorted(Path(PACKAGE).rglob("*.py"))
    if "\nimport cython\n" in path.read_text(encoding="utf-8")
]

options: dict[str, dict[str, object]] = {"build_ext": {"parallel": JOBS}}
if not os.access(".", os.W_OK):  # pip builds in the checkout; colcon names folders of its own
    scratch = TemporaryDirectory()
    options |= {"build": {"build_base": scratch.name}, "egg_info": {"egg_base": scratch.name}}

setup(
    name=PACKAGE,
    version=MANIFEST.findtext("version"),
    description=MANIFEST.findtext("description"),
    license=MANIFEST.findtext("license"),
    python_requires=">=3.10",
    packages=find_packages(include=[PACKAGE, f"{PACKAGE}.*"]),
    package_data={"": ["*.pxd", "*.html", "*.css", "*.js", "py.typed"]},
    ext_modules=kernels,
    cmdclass={"build_ext": Build},
    data_files=[
        (f"{INDEX}/packages", [f"resource/{PACKAGE}"]),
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
        "test": ["pytest", "hypothesis", "setuptools", "shapely>=2"],
        "bench": ["pyastar2d", "tcod", "dijkstra3d"],
    },
    entry_points={
        "console_scripts": [
            "planner_node = planner_node.ros.scripts:planner_node",
            "sim_robot = planner_node.ros.scripts:sim_robot",
            "map_publisher = planner_node.ros.scripts:map_publisher",
        ],
    },
    options=options,
    zip_safe=False,
)
