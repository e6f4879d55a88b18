"""Installed libraries, found by pkg-config, under their Bazel Central Registry labels."""

def _pkg_config(ctx, *args):
    result = ctx.execute(["pkg-config"] + list(args))
    if result.return_code:
        fail("pkg-config %s failed; install %s.\n%s" % (" ".join(args), ctx.attr.hint, result.stderr))
    return [word for word in result.stdout.strip().split(" ") if word]

def _include_dirs(ctx, modules):
    dirs = [flag[2:] for flag in _pkg_config(ctx, "--cflags-only-I", *modules)] if modules else []
    prefix = ctx.os.environ.get("TAGBUS_TOOLS")
    return dirs + ([prefix + "/include"] if prefix and not modules else []) + ["/usr/local/include", "/usr/include", "/usr/include/utf8cpp"]

def _system_library_impl(ctx):
    # Link only this library's headers, never all of /usr/include.
    dirs = _include_dirs(ctx, ctx.attr.targets.values()[0].split(" ") if ctx.attr.targets.values()[0] else [])
    for name in ctx.attr.headers:
        found = [dir for dir in dirs if ctx.path(dir + "/" + name).exists]
        if found:
            ctx.symlink(found[0] + "/" + name, "include/" + name)
        elif name == ctx.attr.headers[0]:
            fail("cannot find the header %s; install %s." % (name, ctx.attr.hint))
    for source in ctx.attr.sources:
        ctx.symlink(source, source.rpartition("/")[2])

    builds = {"": 'cc_library(name = "_headers", hdrs = glob(["include/**"]), includes = ["include", "include/backends", "include/SDL2"])\n'}
    for label, modules in ctx.attr.targets.items():
        package, name = label.split(":")
        flags = _pkg_config(ctx, "--cflags", "--libs", *modules.split(" ")) if modules else []
        defines = [flag[2:] for flag in flags if flag.startswith("-D")]
        linkopts = [flag for flag in flags if not flag.startswith("-D") and not flag.startswith("-I") and
                                              (flag.startswith("-Wl") or not flag.startswith("-W"))]
        linkopts += ["-Wl,-rpath," + flag[2:] for flag in flags if flag.startswith("-L")]
        builds[package] = builds.get(package, "") + (
            'cc_library(name = %r, srcs = glob(["*.cpp"], allow_empty = True), copts = ["-w"], defines = %r, linkopts = %r, deps = %r)\n' %
            (name, defines, linkopts, ["//:_headers"] + ctx.attr.deps)
        )
    head = 'load("@rules_cc//cc:defs.bzl", "cc_library")\npackage(default_visibility = ["//visibility:public"])\n'
    for package, body in builds.items():
        ctx.file((package or ".") + "/BUILD.bazel", head + body)

_system_library = repository_rule(
    implementation = _system_library_impl,
    attrs = {
        "deps": attr.string_list(),
        "headers": attr.string_list(doc = "Files or folders; only the first must exist."),
        "hint": attr.string(doc = "What to install."),
        "sources": attr.string_list(doc = "Absolute paths of .cpp files to compile."),
        "targets": attr.string_dict(doc = "'package:target' -> pkg-config modules, or '' for headers alone."),
    },
    environ = ["PKG_CONFIG_PATH", "TAGBUS_TOOLS"],
    local = True,
)

def _maybe(name, **kwargs):
    if not native.existing_rule(name):
        _system_library(name = name, **kwargs)

def _optional_deps(define):
    define(name = "nlohmann_json", hint = "nlohmann-json3-dev", headers = ["nlohmann"], targets = {":json": ""})
    define(name = "utfcpp", hint = "libutfcpp-dev", headers = ["utf8.h", "utf8"], targets = {":utfcpp": ""})
    define(name = "lua", hint = "liblua5.4-dev", headers = ["lua.hpp", "lua.h", "luaconf.h", "lualib.h", "lauxlib.h"], targets = {":lua": "lua5.4"})
    define(name = "imgui", hint = "libimgui-dev", headers = ["imgui.h", "imconfig.h", "imgui_internal.h", "imstb_textedit.h", "backends"], targets = {":imgui": "imgui"})

def _installed_impl(_):
    _optional_deps(_system_library)

installed = module_extension(implementation = _installed_impl)

# buildifier: disable=unnamed-macro
def system_deps():
    """Defines each dependency that the workspace has not. One that no target uses need not be installed."""
    _maybe("abseil-cpp", hint = "libabsl-dev", headers = ["absl"], targets = {
        "absl/cleanup:cleanup": "absl_cleanup",
        "absl/container:flat_hash_map": "absl_flat_hash_map",
        "absl/container:flat_hash_set": "absl_flat_hash_set",
        "absl/hash:hash": "absl_hash",
        "absl/status:status": "absl_status",
        "absl/status:statusor": "absl_statusor",
        "absl/strings:strings": "absl_strings",
    })
    _maybe("spdlog", hint = "libspdlog-dev", headers = ["spdlog", "fmt"], targets = {":spdlog": "spdlog"})
    _optional_deps(_maybe)

# buildifier: disable=unnamed-macro
def system_dev_deps():
    """Defines what only the tests, the benchmarks and the demo's window need."""
    _maybe("googletest", hint = "libgtest-dev libgmock-dev", headers = ["gtest", "gmock"], targets = {
        ":gtest": "gmock",
        ":gtest_main": "gmock_main",
    })
    _maybe("google_benchmark", hint = "libbenchmark-dev", headers = ["benchmark"], targets = {":benchmark": "benchmark"})
    _maybe("entt", hint = "entt 3.16 from conda-forge", headers = ["entt"], targets = {":entt": ""})
    _maybe("boost_signals2", hint = "libboost1.81-dev", headers = ["boost"], targets = {":signals2": ""})
    _maybe("sigc", hint = "libsigc++-3.0-dev", headers = ["sigc++", "sigc++config.h"], targets = {":sigc": "sigc++-3.0"})
    backends = "/usr/share/doc/libimgui-dev/examples/backends/"
    _maybe(
        "imgui_sdl2",
        hint = "libsdl2-dev libimgui-dev",
        headers = ["SDL2"],
        sources = [backends + "imgui_impl_sdl.cpp", backends + "imgui_impl_sdlrenderer.cpp"],
        deps = ["@imgui"],
        targets = {":imgui_sdl2": "sdl2"},
    )
