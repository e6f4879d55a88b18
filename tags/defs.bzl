"""Turns gameplay tag files into a C++ header of constants."""

load("@rules_cc//cc:defs.bzl", "cc_library")

def _tag_header_impl(ctx):
    arguments = ctx.actions.args()
    arguments.add_all(["header", "--namespace", ctx.attr.namespace, "--output", ctx.outputs.out, "--"])
    arguments.add_all(ctx.files.srcs)
    ctx.actions.run(
        executable = ctx.executable._tool,
        arguments = [arguments],
        inputs = ctx.files.srcs,
        outputs = [ctx.outputs.out],
        mnemonic = "TagHeader",
    )

_tag_header = rule(
    implementation = _tag_header_impl,
    attrs = {
        "namespace": attr.string(),
        "out": attr.output(),
        "srcs": attr.label_list(allow_files = True),
        "_tool": attr.label(default = ":tagbus-tags", executable = True, cfg = "exec"),
    },
)

def tagbus_tag_library(name, srcs, namespace = "tags", **kwargs):
    """Declares a C++ library with one header, NAME.h.

    Args:
      name: The library's name.
      srcs: ini, CSV or JSON tag files, in the order in which to read them.
      namespace: The constants' C++ namespace.
      **kwargs: Passed to cc_library.
    """
    _tag_header(name = name + "_header", srcs = srcs, namespace = namespace, out = name + ".h")
    cc_library(name = name, hdrs = [name + ".h"], deps = [Label("//:tags")], **kwargs)
