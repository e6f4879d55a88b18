"""One library for each folder under include/tagbus/ and src/."""

load("@rules_cc//cc:defs.bzl", "cc_library")

# For builds whose .bazelrc does not set the standard, such as a consumer's tools.
CXX20 = select({
    "@bazel_tools//src/conditions:windows": ["/std:c++20"],
    "//conditions:default": ["-std=c++20", "-fno-semantic-interposition", "-fno-tree-slp-vectorize"],
})

def tagbus_layer(name, deps, private_deps = []):
    """Declares a layer. It can include only what its dependencies offer.

    Args:
      name: The folder.
      deps: What its public headers include.
      private_deps: What only its sources include.
    """
    cc_library(
        name = name,
        srcs = native.glob(["src/%s/*.cc" % name, "src/%s/*.h" % name], allow_empty = True),
        hdrs = native.glob(["include/tagbus/%s/**/*.h" % name], allow_empty = True),
        copts = CXX20,
        implementation_deps = private_deps + [":support"],
        strip_include_prefix = "include",
        visibility = ["//visibility:public"],
        deps = deps,
    )
