"""Builds kiln inside another Meson project, which fetches it from a git URL."""
import json
from pathlib import Path

from workshop import Workshop, files_under, main, run


class Subproject(Workshop):
    def installed(self, build, prefix):
        run("meson", "install", "-C", build, "--destdir", self.folder / prefix)
        return {Path(name).name.partition(".so")[0] for name in files_under(self.folder / prefix)}

    def test_shared_then_static(self):
        folder = self.consumer()
        build = folder / "build"
        wrap = (folder / "kiln.wrap").read_text().replace("KILN_GIT_URL", self.repository.as_uri())
        (folder / "subprojects").mkdir()
        (folder / "subprojects/kiln.wrap").write_text(wrap)

        run("meson", "setup", build, folder, "--buildtype=plain", "--force-fallback-for=kiln")
        self.assertEqual(self.installed(build, "shared"), {"app", "libkiln"})
        self.works(build / "app", shared=True)
        self.assertEqual(json.loads(run("meson", "introspect", "--tests", build)), [])
        self.assertFalse((build / "subprojects/kiln/libkiln.a").exists())

        run("meson", "setup", "--reconfigure", build, folder, "-Dkiln:default_library=static")
        self.assertEqual(self.installed(build, "static"), {"app"})
        self.works(build / "app", shared=False)


if __name__ == "__main__":
    main()
