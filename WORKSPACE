# Builds against installed libraries, with no downloads. MODULE.bazel takes them
# from the Bazel Central Registry instead.

workspace(name = "tagbus")

load("//bazel:native_rules.bzl", "native_rules")
load("//bazel:system_deps.bzl", "system_deps", "system_dev_deps")

native_rules()

system_deps()

system_dev_deps()
