"""The C client: under sanitizers in a locale with a decimal comma, and as games build it."""

import shlex
import subprocess
import tempfile
from pathlib import Path

import conformance
from certificates import Certificate
from conformance import CLIENTS, EXAMPLE, Driver, run
from harness import Case, environment

HERE = Path(__file__).parent
SOURCE = CLIENTS / "c"
WARNINGS = "-Wall -Wextra -Wshadow -Wpedantic -Werror"
SANITIZED = ["cc", "-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all",
             *WARNINGS.split(), f"-I{SOURCE}/include", f"-I{SOURCE}/src"]
OPENSSL = "-lssl", "-lcrypto"


def build(source, folder, *options):
    run("cmake", "-S", source, "-B", folder, "-G", "Ninja", f"-DCMAKE_C_FLAGS={WARNINGS}", *options)
    run("cmake", "--build", folder, "-j", 2)
    return folder


def fixed_addresses():
    """Some kernels randomise addresses over more bits than the sanitizers can map."""
    allowed = subprocess.run(["setarch", "-R", "true"], capture_output=True).returncode == 0
    return ["setarch", "-R"] if allowed else []


class C(conformance.Conformance, conformance.Examples, conformance.OwnJson, Case):
    language, example_source = "c", "game_server.c"

    @classmethod
    def setUpClass(cls):
        cls.built = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        run("localedef", "-i", "de_DE", "-f", "ISO-8859-1", cls.built / "comma")
        # Games build with -ffast-math, which has the compiler assume that there is no NaN.
        run(*SANITIZED, "-ffinite-math-only", "-DCLOCKWORK_CLIENT_TLS", "-c",
            *SOURCE.glob("src/*.c"), cwd=cls.built)
        run(*SANITIZED, HERE / "driver.c", *cls.built.glob("*.o"), "-o", cls.built / "driver",
            *OPENSSL)
        # What is installed has to work after a move, and with its build gone.
        with tempfile.TemporaryDirectory() as folder:
            run("cmake", "--install", build(SOURCE, folder), "--prefix", cls.built / "first")
        cls.prefix = (cls.built / "first").rename(cls.built / "moved")

    def driver(self):
        return Driver([*fixed_addresses(), self.built / "driver"],
                      env={"LOCPATH": str(self.built), "LC_ALL": "comma"})

    def example(self):
        return [build(EXAMPLE, self.folder(), f"-DCMAKE_PREFIX_PATH={self.prefix}") / "game_server"]

    def flags(self):
        folder = next(self.prefix.rglob("pkgconfig"))
        return shlex.split(run("pkg-config", "--cflags", "--libs", "clockwork-client",
                               env=environment({"PKG_CONFIG_LIBDIR": str(folder)})))

    def command_for(self, source):
        program = self.folder() / "program"
        run("cc", *WARNINGS.split(), source, *self.flags(), "-lm", "-o", program)
        return [program]

    def test_pkg_config_builds_the_example(self):
        command = self.command_for(EXAMPLE / self.example_source)
        self.start()
        done = subprocess.run([*command, self.daemon.address], capture_output=True, text=True,
                              env=environment({}))
        self.assertEqual(done.returncode, 1)
        self.assertIn(self.tool.error("world.attach", world="arena").message, done.stderr)

    def test_each_allocation_may_fail(self):
        program = self.folder() / "scarce"
        run(*SANITIZED, HERE / "scarce.c", *self.built.glob("*.o"), "-o", program, *OPENSSL,
            "-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc")
        self.start()
        self.populate(["ada"])
        rounds = run(*fixed_addresses(), program, self.daemon.address, env=environment({}))
        self.assertGreater(int(rounds), 30)
        self.assertEqual(self.facts("ada")["made"], 2 * int(rounds))

    def test_tls_is_a_build_option(self):
        address = f"tls://{self.serve(*Certificate(self.folder(), 'daemon').flags).address}"

        def complaint(command):
            return subprocess.run([*command, address], capture_output=True, text=True,
                                  env=environment({})).stderr
        source = EXAMPLE / self.example_source
        self.assertIn("CLOCKWORK_CLIENT_TLS", complaint(self.command_for(source)))
        self.prefix = self.folder()
        run("cmake", "--install", build(SOURCE, self.folder(), "-DCLOCKWORK_CLIENT_TLS=ON"),
            "--prefix", self.prefix)
        self.assertIn("not trusted", complaint(self.example()))

    def test_cpp(self):
        program = self.folder() / "user"
        run("c++", "-std=c++11", *WARNINGS.split(), HERE / "user.cpp", *self.flags(), "-o", program)
        self.start()
        run(program, self.daemon.address, env=environment({}))

    def test_it_starts_no_threads_and_keeps_to_its_prefixes(self):
        library = next(self.prefix.rglob("libclockwork-client.a"))
        self.assertNotRegex(run("nm", "--undefined-only", library), "pthread|thrd_")
        for line in run("nm", "--print-file-name", "--defined-only", "-g", library).splitlines():
            self.assertRegex(line, r" T (clockwork|cwc)_")

    def test_mingw_builds_it_as_part_of_a_game(self):
        game = self.write("CMakeLists.txt", f"""
            cmake_minimum_required(VERSION 3.16)
            project(game C)
            add_subdirectory("{SOURCE}" clockwork)
            add_executable(game "{EXAMPLE / self.example_source}")
            target_link_libraries(game Clockwork::client)
        """).parent
        folder = build(game, game / "build", "-DCMAKE_SYSTEM_NAME=Windows",
                       "-DCMAKE_C_COMPILER=x86_64-w64-mingw32-gcc")
        headers = run("x86_64-w64-mingw32-objdump", "-p", folder / "game.exe")
        self.assertEqual({line.split()[-1].lower() for line in headers.splitlines()
                          if "DLL Name" in line}, {"kernel32.dll", "msvcrt.dll", "ws2_32.dll"})
        run("cmake", "--install", folder, "--prefix", game / "installed")
        self.assertFalse((game / "installed").exists())
