"""Installs kiln from its release archive, removes the sources, and uses what is left."""
import os
import re
import shutil

from workshop import HERE, Workshop, files_under, main, needed_libraries, run


class Installed(Workshop):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        sources, cls.prefix = cls.folder / "sources", cls.folder / "prefix"
        run("git", "clone", cls.repository, sources)
        run("meson", "setup", "build", "-Dtests=disabled", "-Dbench=disabled", cwd=sources)
        run("meson", "dist", "-C", "build", "--no-tests", "--formats=gztar", cwd=sources)
        [archive] = sources.glob("build/meson-dist/*.tar.gz")
        run("tar", "xf", archive, cwd=sources)
        cls.version = archive.name.removeprefix("kiln-").removesuffix(".tar.gz")
        run("bash", "-e", HERE / "install.sh", cwd=sources / f"kiln-{cls.version}",
            PREFIX=str(cls.prefix), CFLAGS="-O0 -g0")
        shutil.rmtree(sources)
        cls.libraries = cls.prefix / "lib"

    def test_files(self):
        self.assertEqual(files_under(self.prefix), [
            "bin/kiln", "include/kiln.h", "include/kiln_macros.h",
            "lib/cmake/kiln/kiln-config-version.cmake", "lib/cmake/kiln/kiln-config.cmake",
            "lib/libkiln.a", "lib/libkiln.so", "lib/libkiln.so.0",
            f"lib/libkiln.so.{self.version}", "lib/pkgconfig/kiln.pc",
            "share/doc/kiln/LICENSE", "share/man/man1/kiln.1"])

    def test_only_the_c_library_is_needed(self):
        for path in self.libraries / "libkiln.so", self.prefix / "bin/kiln":
            for name in needed_libraries(path):
                self.assertRegex(name, r"^(lib(c|m|dl|pthread)\.so|ld-)")

    def test_command(self):
        self.assertEqual(run(self.prefix / "bin/kiln", "eval", "sum(x * x)", "x=[3,4]",
                             KILN_CACHE_DIR=str(self.folder / "empty")), "out = 25\n")

    def test_manual_page_has_all_of_the_help(self):
        page = (self.prefix / "share/man/man1/kiln.1").read_text()
        page = re.sub(r"\\f[BR]|\\&", "", page).replace(r"\-", "-").replace(r"\(aq", "'")
        overview = run(self.prefix / "bin/kiln", "--help")
        names = re.findall(r"^  kiln (\w+)", overview, re.MULTILINE)
        self.assertIn("map", names)
        for text in [overview] + [run(self.prefix / "bin/kiln", name, "-h") for name in names]:
            for line in re.findall(r"^  (?!kiln )(.*)", text, re.MULTILINE):
                for phrase in re.split(r"  +", line.lower()):
                    self.assertIn(phrase, page.lower())

    def test_pkg_config(self):
        folder = self.consumer()
        search = {"PKG_CONFIG_LIBDIR": str(self.libraries / "pkgconfig"), "PKG_CONFIG_PATH": ""}
        self.assertEqual(run("pkg-config", "--modversion", "kiln", **search), self.version + "\n")
        run("bash", "-e", "pkg-config.sh", cwd=folder, **search)
        path = os.environ.get("LD_LIBRARY_PATH", self.libraries)
        self.works(folder / "app", shared=True, LD_LIBRARY_PATH=f"{self.libraries}:{path}")
        self.works(folder / "app-static", shared=False)

    def test_cmake_after_the_prefix_has_moved(self):
        folder = self.consumer()
        moved = self.prefix.rename(self.folder / "moved prefix")
        self.addCleanup(moved.rename, self.prefix)
        run("cmake", "-B", "build", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={moved}", cwd=folder)
        run("cmake", "--build", "build", cwd=folder)
        self.works(folder / "build/app", shared=True)
        self.works(folder / "build/app-static", shared=False)


if __name__ == "__main__":
    main("cmake", "pkg-config", "c++")
