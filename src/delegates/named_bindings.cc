#include "tagbus/delegates/internal/named_bindings.h"

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "src/support/text.h"
#include "tagbus/core/diagnostics.h"
#include "tagbus/reflect/description.h"

namespace tagbus {

bool ObjectNames::Add(std::string_view name, ObjectRef object) {
  if (!object.IsAlive() || Find(name).IsAlive()) return false;
  if (adds_until_pruning_-- == 0) {
    std::erase_if(objects_,
                  [](const auto& one) { return !one.second.IsAlive(); });
    std::erase_if(names_, [](const auto& one) {
      return !WeakRef(one.first.first, one.first.second).IsAlive();
    });
    adds_until_pruning_ = objects_.size();
  }
  const WeakRef life = object.Owner().life;
  objects_.insert_or_assign(std::string(name), object);
  names_.try_emplace({life.Cell(), life.Generation()}, name);
  return true;
}

ObjectRef ObjectNames::Find(std::string_view name) const {
  const auto found = objects_.find(name);
  return found == objects_.end() ? ObjectRef() : found->second;
}

const std::string* ObjectNames::NameOf(WeakRef object) const {
  const auto found = names_.find({object.Cell(), object.Generation()});
  return found == names_.end() ? nullptr : &found->second;
}

namespace internal {
namespace {

constexpr const char* kFormat = "tagbus-bindings ";
constexpr const char* kVersion = "1";

bool IsNamed(const Listener& listener) {
  return !listener.IsRemoved() && listener.IsOwnerAlive() &&
         listener.Kind().binding.by_name;
}

NamedBinding BindingOf(const Listener& listener) {
  const ListenerBinding& binding = listener.binding;
  return {{binding.object, {binding.cell, binding.generation}},
          binding.Read<ByName<void>>().function};
}

template <class Convert>
auto MapNamed(const MulticastStore* store, Convert convert) {
  std::vector<decltype(convert(Listener()))> results;
  if (store == nullptr) return results;
  for (const Listener* listener : store->List()) {
    if (IsNamed(*listener)) results.push_back(convert(*listener));
  }
  return results;
}

absl::StatusOr<NamedBinding> ParseLine(absl::string_view line,
                                       const ObjectNames& names,
                                       const Signature& signature) {
  const std::size_t quote = line.find('"');
  std::string name;
  if (quote == absl::string_view::npos || quote + 1 == line.size() ||
      line.back() != '"' ||
      !absl::CUnescape(line.substr(quote + 1, line.size() - quote - 2),
                       &name)) {
    return absl::InvalidArgumentError(
        "expected a function's name, then an object's in quotes");
  }
  const ObjectRef object = names.Find(name);
  if (!object.IsAlive()) {
    return absl::NotFoundError(Concat("no object is named \"", name, "\""));
  }
  return ResolveBinding(
      object, ToStd(absl::StripAsciiWhitespace(line.substr(0, quote))),
      signature);
}

absl::Status CheckHeader(absl::string_view line) {
  if (!absl::ConsumePrefix(&line, kFormat)) {
    return absl::InvalidArgumentError(
        Concat("these are not saved bindings: they do not start with \"",
               kFormat, kVersion, "\""));
  }
  if (line == kVersion) return absl::OkStatus();
  return absl::InvalidArgumentError(
      Concat("these bindings were saved in format ", ToStd(line),
             ", and this tagbus reads format ", kVersion));
}

}  // namespace

absl::StatusOr<NamedBinding> ResolveBinding(const ObjectRef& object,
                                            std::string_view function,
                                            const Signature& signature) {
  if (!object.IsAlive()) {
    return absl::FailedPreconditionError(Concat(
        "cannot bind \"", function, "\" of an object that is null or dead"));
  }
  std::string error;
  const FunctionDescription* found =
      FindFunction(object.Type(), {function, &signature}, error);
  if (found == nullptr) return absl::InvalidArgumentError(error);
  return NamedBinding{object.Owner(), found};
}

absl::StatusOr<std::string> SaveBindings(std::span<const NamedBinding> bindings,
                                         const ObjectNames& names) {
  std::string text = Concat(kFormat, kVersion, "\n");
  for (const NamedBinding& binding : bindings) {
    const std::string* name = names.NameOf(binding.object.life);
    if (name == nullptr) {
      return absl::NotFoundError(
          Concat("cannot save the binding to \"", binding.function->name,
                 "\": its object is not in the ObjectNames"));
    }
    text += Concat(binding.function->name, " \"", absl::Utf8SafeCEscape(*name),
                   "\"\n");
  }
  return text;
}

absl::StatusOr<LoadReport> ParseBindings(std::string_view text,
                                         const ObjectNames& names,
                                         const Signature& signature,
                                         std::size_t most,
                                         std::vector<NamedBinding>& bindings) {
  LoadReport report;
  absl::Status header = CheckHeader("");
  bool past_header = false;
  std::size_t number = 0;
  for (absl::string_view line :
       absl::StrSplit(absl::StripPrefix(ToAbsl(text), "\xEF\xBB\xBF"), '\n')) {
    ++number;
    line = absl::StripAsciiWhitespace(line);
    if (line.empty()) continue;
    if (!past_header) {
      header = CheckHeader(line);
      if (!header.ok()) break;
      past_header = true;
    } else if (const auto binding = ParseLine(line, names, signature);
               !binding.ok()) {
      report.failures.push_back(
          Concat("line ", number, ": ", ToStd(binding.status().message())));
    } else if (report.restored == most) {
      report.failures.push_back(
          Concat("line ", number, ": this delegate holds one binding"));
    } else {
      bindings.push_back(*binding);
      ++report.restored;
    }
  }
  if (!header.ok()) return header;
  return report;
}

std::vector<NamedBinding> NamedBindingsOf(const MulticastStore* store) {
  return MapNamed(store, &BindingOf);
}

std::vector<DelegateHandle> NamedHandlesOf(MulticastStore* store) {
  return MapNamed(store, [store](const Listener& listener) {
    return DelegateHandle(store->Listeners().IdOf(listener));
  });
}

DelegateHandle FindNamed(MulticastStore* store, const ObjectRef& object,
                         std::string_view function) {
  if (store == nullptr || !object.IsAlive()) return {};
  ListenerStore& listeners = store->Listeners();
  ListenerId first;
  for (const Listener* listener : listeners.OwnedBy(object.Owner().Key())) {
    if (IsNamed(*listener) && BindingOf(*listener).function->name == function &&
        (first.serial == 0 || listener->serial < first.serial)) {
      first = listeners.IdOf(*listener);
    }
  }
  return DelegateHandle(first);
}

}  // namespace internal
}  // namespace tagbus
