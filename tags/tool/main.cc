// tagbus-tags: lists, checks and compiles gameplay tag files.

#include <cstddef>
#include <filesystem>
#include <fstream>
#include <ios>
#include <iostream>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tagbus/core/diagnostics.h"
#include "tagbus/tag_files/tag_files.h"
#include "tagbus/tags/tag_registry.h"
#include "tags/tool/header_writer.h"

namespace tagbus::tool {
namespace {

using internal::Concat;

constexpr std::string_view kUsage =
    R"(Usage: tagbus-tags COMMAND [OPTIONS] FILE...

Reads gameplay tags from Unreal's ini files, from CSV or JSON tables, and from
the folder of a project, of a plug-in or of its Config. Results go to standard
output, warnings to standard error.

Commands:
  list       Every tag and implied parent, one a line
  redirects  old->new, with chains followed
  tree       The hierarchy, with comments
  check      Repaired names, duplicates, case conflicts, dangling redirects and
             restricted parents, as file:line: findings
  header     A C++ header with a constant for each tag

Options:
  --output FILE     Write the result there
  --namespace NAME  The header's namespace (default: tags)
  --help            Show this

Exit status: 0 if all is well, 1 if check has findings, 2 on an error.
)";

constexpr int kFindings = 1;
constexpr int kFailure = 2;

struct Request {
  std::string command;
  std::vector<std::filesystem::path> files;
  std::string output;
  std::string name_space = "tags";
  bool help = false;
};

absl::StatusOr<Request> ParseArguments(const std::vector<std::string>& words) {
  Request request;
  bool options_ended = false;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    const std::string option =
        options_ended ? "" : word.substr(0, word.find('='));
    if (option == "--output" || option == "--namespace") {
      const bool joined = option != word;
      if (!joined && ++i == words.size())
        return absl::InvalidArgumentError(word + " needs a value");
      (option == "--output" ? request.output : request.name_space) =
          joined ? word.substr(option.size() + 1) : words[i];
    } else if (option == "--help" || option == "-h") {
      request.help = true;
    } else if (option == "--") {
      options_ended = true;
    } else if (option.starts_with('-')) {
      return absl::InvalidArgumentError("unknown option " +
                                        internal::Quoted(word));
    } else if (request.command.empty()) {
      request.command = word;
    } else {
      request.files.emplace_back(word);
    }
  }
  if (request.help) return request;
  if (request.command.empty())
    return absl::InvalidArgumentError("name a command");
  for (const char* known : {"list", "redirects", "tree", "check", "header"}) {
    if (request.command != known) continue;
    if (request.files.empty())
      return absl::InvalidArgumentError("name at least one file or folder");
    return request;
  }
  return absl::InvalidArgumentError("unknown command " +
                                    internal::Quoted(request.command));
}

void PrintTree(Tag parent, std::string& out) {
  const TagRegistry& registry = TagRegistry::Global();
  for (const Tag tag : registry.Children(parent)) {
    out.append(2 * static_cast<std::size_t>(parent.Depth()), ' ');
    // A name with an empty level is shown whole, to tell "A..B" from "A.B".
    const std::string_view name = tag.Name();
    const bool whole = name.find("..") != std::string_view::npos;
    out += whole ? name : name.substr(name.rfind('.') + 1);
    if (const auto comment = registry.Comment(tag); !comment.empty()) {
      out += Concat("  // ", internal::Printable(comment));
    }
    out += '\n';
    PrintTree(tag, out);
  }
}

absl::StatusOr<std::string> Produce(const Request& request) {
  const absl::StatusOr<TagList> list = ReadTags(request.files);
  if (!list.ok()) return list.status();
  const bool checking = request.command == "check";
  std::string warnings;
  for (const TagNote& note : list->warnings) {
    if (checking && note.is_finding) continue;
    warnings +=
        Concat(internal::Prefix(note.where), "warning: ", note.text, "\n");
  }
  std::cerr << warnings;
  if (absl::Status status = AddTags(*list); !status.ok()) return status;
  if (request.command == "header") return WriteHeader(request.name_space);

  std::string out;
  if (checking) {
    for (const TagNote& finding : CheckTags(*list))
      out += finding.ToString() + "\n";
  } else if (request.command == "tree") {
    PrintTree(Tag(), out);
  } else if (request.command == "list") {
    for (const Tag tag : TagRegistry::Global().All())
      out.append(tag.Name()).push_back('\n');
  } else {
    for (const TagRedirect& redirect : TagRegistry::Global().Redirects()) {
      out += Concat(redirect.old_name, "->", redirect.new_name, "\n");
    }
  }
  return out;
}

int Run(const std::vector<std::string>& words) {
  const absl::StatusOr<Request> request = ParseArguments(words);
  if (!request.ok()) {
    std::cerr << "tagbus-tags: " << request.status().message() << "\n\n"
              << kUsage;
    return kFailure;
  }
  if (request->help) {
    std::cout << kUsage;
    return 0;
  }
  const absl::StatusOr<std::string> result = Produce(*request);
  if (!result.ok()) {
    std::cerr << result.status().message() << '\n';
    return kFailure;
  }
  std::ofstream file;
  if (!request->output.empty()) file.open(request->output, std::ios::binary);
  if (!((request->output.empty() ? std::cout : file)
        << *result << std::flush)) {
    std::cerr << "tagbus-tags: cannot write to "
              << (request->output.empty() ? "standard output" : request->output)
              << '\n';
    return kFailure;
  }
  return request->command == "check" && !result->empty() ? kFindings : 0;
}

}  // namespace
}  // namespace tagbus::tool

int main(int argc, char** argv) {
  return tagbus::tool::Run({argv + 1, argv + argc});
}
